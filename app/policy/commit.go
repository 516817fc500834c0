package policy

import (
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/drover/drover/app/job"
)

// Commit is how Drover's commits are made.
type Commit struct {
	Signoff Signoff `key:"signoff" default:"auto" doc:"Whether commits get a Signed-off-by line, in the App's name. auto does as the base's recent commits do."`
}

// Signoff is written as auto, true or false.
type Signoff job.Signoff

func (s Signoff) String() string {
	return map[job.Signoff]string{job.SignoffAuto: "auto", job.SignoffAlways: "true", job.SignoffNever: "false"}[job.Signoff(s)]
}

func signoffScalar() scalar {
	schema := &jsonschema.Schema{Enum: []any{"auto", true, false}}
	return parsed("auto, true or false", schema, func(text string) (job.Signoff, bool) {
		switch on, isBool := parseBool(text); {
		case on:
			return job.SignoffAlways, true
		case isBool:
			return job.SignoffNever, true
		}
		return job.SignoffAuto, text == "auto"
	})
}
