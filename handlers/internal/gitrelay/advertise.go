package gitrelay

import (
	"io"
	"slices"
	"strings"

	"github.com/drover/drover/app/dispatch"
)

const serviceLine = "# service=git-receive-pack"

// narrow rewrites GitHub's list of refs to those that a job needs. A large
// repository's runs to megabytes.
func narrow(upstream io.Reader, remote dispatch.Remote) ([]byte, error) {
	var refs []string
	var capabilities string
	// The list follows the service line and its flush, and ends at the next.
	for flushes := 0; flushes < 2; {
		line, more, err := readLine(upstream)
		if err != nil {
			return nil, err
		}
		if !more {
			flushes++
			continue
		}
		ref, offered, first := strings.Cut(line, "\x00")
		if first {
			capabilities = offered
		}
		if _, name, _ := strings.Cut(ref, " "); slices.Contains(remote.Refs, name) {
			refs = append(refs, ref)
		}
	}
	if remote.Common != "" {
		refs = append(refs, string(remote.Common)+" .have")
	}
	if len(refs) == 0 {
		refs = []string{noSHA + " capabilities^{}"}
	}
	refs[0] += "\x00" + capabilities

	var answer lines
	answer.add(serviceLine + "\n")
	answer.flush()
	for _, ref := range refs {
		answer.add(ref + "\n")
	}
	answer.flush()
	return answer.Bytes(), nil
}
