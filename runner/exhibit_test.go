package runner_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
)

// tinyImage is a shell command that prints the beginning of a GIF.
const tinyImage = `printf 'GIF89a\1\0\1\0\0\0\0'`

// takesExhibits has the service accept them. Their contents arrive before the result.
func (w *world) takesExhibits() <-chan string {
	contents := make(chan string, 2*job.MaxExhibits)
	w.intercept.Store(new(func(answer http.ResponseWriter, r *http.Request) bool {
		if !strings.HasSuffix(r.URL.Path, job.ExhibitPath) {
			return false
		}
		contents <- string(decode[job.ExhibitFile](r).Content)
		answer.WriteHeader(http.StatusNoContent)
		return true
	}))
	return contents
}

func namesOf(exhibits []job.Exhibit) string {
	var names []string
	for _, exhibit := range exhibits {
		names = append(names, exhibit.Name)
	}
	return strings.Join(names, " ")
}

func TestEvidenceIsBoundedMaskedAndNeverCommitted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	contents := w.takesExhibits()
	w.write(w.file("outside"), "This is not in the worktree.")
	w.script(writes("hello.txt", "hello"), runs(strings.Join([]string{
		"mkdir " + job.ExhibitFolder, "cd " + job.ExhibitFolder,
		tinyImage + " >a.gif",
		"{ seq 20000; echo " + runnerToken + "; } >b.log",
		"{ " + tinyImage + "; echo " + runnerToken + "; } >c.gif",
		"ln -s '" + w.file("outside") + "' d.txt",
		"mkfifo e.txt",
		"head -c 2000001 /dev/zero >f.png",
		"echo seventh >g.txt",
		"git add --force a.gif", "git commit --quiet --message='Show it'",
	}, " && ")))
	result := w.build(w.assignment(1))

	w.wantPushed(result, "A hello.txt")
	wantEqual(t, "the evidence", namesOf(result.Exhibits), "a.gif b.log")
	if len(contents) != 2 {
		t.Fatalf("%d files have reached the service", len(contents))
	}
	wantEqual(t, "the image", <-contents, "GIF89a\x01\x00\x01\x00\x00\x00\x00")
	if log := <-contents; len(log) > job.MaxExhibitLog || !strings.HasSuffix(strings.TrimSpace(log), "20000\n[redacted]") {
		t.Errorf("the log has %d bytes, and ends in %q", len(log), log[max(len(log)-40, 0):])
	}
	notes := strings.Join(result.Notes, "\n")
	for _, want := range []string{
		"`c.gif` is left out, because it contains a secret", "`d.txt` is left out, because it is no plain file",
		"`e.txt` is left out, because it is no plain file", "`f.png` is left out, because it is over 2 MB", "Only the first 6 files",
	} {
		if strings.Count(notes, want) != 1 {
			t.Errorf("the notes do not say %q once:\n%s", want, notes)
		}
	}
}

func TestEvidenceIsThatOfTheChosenCandidate(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.takesExhibits()
	leaves := func(file string) string {
		return "touch " + file + "; mkdir -p " + job.ExhibitFolder + "; echo ran >" + job.ExhibitFolder + "/" + file
	}
	w.rules(first(runs("if [ -e '" + w.file("tried") + "' ]; then " + leaves("good") + "; else touch '" + w.file("tried") + "'; " + leaves("bad") + "; fi")))
	a := w.gated("test -e good")
	a.Order.Solve = job.Solve{Mode: job.Ladder, Candidates: 1, Generations: 3}
	wantEqual(t, "the evidence", namesOf(w.build(a).Exhibits), "good")
}

func TestWorkIsPushedThoughItsEvidenceIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t) // Its service has no route for evidence.
	w.script(writes("hello.txt", "hello"), writes(job.ExhibitFolder+"/run.txt", "It ran."))
	result := w.build(w.assignment(1))
	w.wantPushed(result, "A hello.txt")
	if notes := strings.Join(result.Notes, "\n"); len(result.Exhibits) > 0 || !strings.Contains(notes, "the service did not take it") {
		t.Errorf("the result has the evidence %+v and the notes %q", result.Exhibits, notes)
	}
}
