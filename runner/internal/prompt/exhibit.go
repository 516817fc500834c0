package prompt

import (
	"fmt"

	"github.com/drover/drover/app/job"
)

var exhibitRule = fmt.Sprintf("If a screenshot or a short log would help a reviewer, save it in the folder `%s`, which is shown to them and never committed: "+
	"at most %d files, each text or a PNG, JPEG or GIF of up to %d MB. Show only what you really ran.", job.ExhibitFolder, job.MaxExhibits, job.MaxExhibitImage/1_000_000)
