package transcript

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/secret"
)

func recorded(r *Recorder) string {
	_, entries := r.take(false)
	var all strings.Builder
	for _, entry := range entries {
		all.WriteString(entry.Text)
	}
	return all.String()
}

func TestOutputIsRecordedWhileTheCommandRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		recorder := New(new(secret.Set))
		output := recorder.Output(recorder.Add)
		fmt.Fprint(output, "one\ntwo\nthr")
		time.Sleep(interval)
		if got := recorded(recorder); got != "one\ntwo\n" {
			t.Errorf("while it runs, the transcript has %q", got)
		}
		fmt.Fprint(output, "ee")
		output.Close()
		if got := recorded(recorder); got != "three" {
			t.Errorf("at its end, the transcript gains %q", got)
		}
	})
}

func TestChattyCommandsKeepTheirEndsAndLeaveRoomForTheCoder(t *testing.T) {
	for name, pause := range map[string]time.Duration{"fast": 0, "slow": time.Second} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				recorder := New(new(secret.Set))
				for command := range 20 {
					output := recorder.Output(recorder.Add)
					for line := range 2000 {
						fmt.Fprintf(output, "line %d %s\n", line, strings.Repeat("x", 100))
						time.Sleep(pause)
					}
					fmt.Fprintln(output, "FAIL")
					output.Close()
					got := recorded(recorder)
					if !strings.HasSuffix(got, "x\nFAIL\n") || !strings.Contains(got, " bytes left out]\nline ") {
						t.Fatalf("command %d lost its end, or does not say what is left out: %q", command, got[max(0, len(got)-300):])
					}
					if command == 0 && !strings.HasPrefix(got, "line 0 ") {
						t.Errorf("the first command lost its start: %.40q", got)
					}
				}
				if recorder.bytes > job.MaxTranscript/2 || recorder.sent > job.MaxEntries/2 {
					t.Errorf("commands took %d bytes in %d entries", recorder.bytes, recorder.sent)
				}
			})
		})
	}
}
