package gitrelay

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/drover/drover/app/dispatch"
	"github.com/drover/drover/app/job"
)

// maxCommandBytes is the longest list of ref updates in a push, since that is held in memory. The rest of a push is
// streamed, up to GitHub's own limit.
//
//drover:limit requests bytes
const maxCommandBytes = 16 << 10

// push is the part of a receive-pack request that comes before the pack.
type push struct {
	updates      []dispatch.RefUpdate
	capabilities []string
}

var (
	command = regexp.MustCompile(`^([0-9a-f]{40}) ([0-9a-f]{40}) (refs/[^\x00-\x20\x7f]+)$`)
	shallow = regexp.MustCompile(`^shallow [0-9a-f]{40}$`)
	noSHA   = strings.Repeat("0", 40)
)

// readPush reads up to the first flush. It refuses all that it does not
// understand, such as a push certificate, which carries commands of its own.
func readPush(r io.Reader) (push, error) {
	var p push
	r = io.LimitReader(r, maxCommandBytes)
	for {
		line, more, err := readLine(r)
		if err != nil || !more {
			return p, err
		}
		if len(p.updates) == 0 {
			if shallow.MatchString(line) {
				continue
			}
			var capabilities string
			line, capabilities, _ = strings.Cut(line, "\x00")
			p.capabilities = strings.Fields(capabilities)
		}
		fields := command.FindStringSubmatch(line)
		if fields == nil {
			return p, fmt.Errorf("%w: %q is not a ref update", errMalformed, line)
		}
		p.updates = append(p.updates, dispatch.RefUpdate{Old: sha(fields[1]), New: sha(fields[2]), Ref: fields[3]})
	}
}

func sha(hex string) job.SHA {
	if hex == noSHA {
		return ""
	}
	return job.SHA(hex)
}

// refusal is the report that makes git print a reason beside every ref. The
// text of an HTTP error would be hidden.
func (p push) refusal(reason string) []byte {
	var report lines
	report.add("unpack ok\n")
	for _, update := range p.updates {
		report.add("ng " + update.Ref + " " + reason + "\n")
	}
	report.flush()
	if !slices.Contains(p.capabilities, "side-band-64k") && !slices.Contains(p.capabilities, "side-band") {
		return report.Bytes()
	}
	var banded lines
	for chunk := range slices.Chunk(report.Bytes(), smallBand) {
		banded.add("\x01" + string(chunk))
	}
	banded.flush()
	return banded.Bytes()
}

// smallBand fits the smaller of git's two side bands.
const smallBand = 995
