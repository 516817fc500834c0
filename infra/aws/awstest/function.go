package awstest

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/drover/drover/infra/testenv"
)

// instance is one execution environment of a function. As on Lambda, its process
// is frozen between invocations, so nothing that it leaves for later gets done.
type instance struct {
	url, dir string
}

// launcher notes the id of the process that the emulator starts.
const launcher = "#!/bin/sh\necho $$ >pid\nexec \"$BINARY\"\n"

func (d *Deployment) newInstance(function, endpoint string, timeout int) *instance {
	t, properties := d.t, d.Stack[function].Properties
	emulator := testenv.Program(t, "aws-lambda-rie", "go install it as .ci/run does")
	address := freeAddress(t)
	i := &instance{url: "http://" + address + "/2015-03-31/functions/function/invocations", dir: t.TempDir()}
	must(t, os.WriteFile(filepath.Join(i.dir, "bootstrap"), []byte(launcher), 0o700))

	cmd := exec.CommandContext(context.Background(), emulator, "--log-level", "error",
		"--runtime-interface-emulator-address", address, "--runtime-api-address", freeAddress(t), "./bootstrap", properties.Handler)
	cmd.Dir = i.dir
	cmd.Env = append(environment(t, endpoint), "BINARY="+d.binary, "AWS_LAMBDA_FUNCTION_TIMEOUT="+strconv.Itoa(timeout))
	for name, value := range properties.Environment.Variables {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	run(t, function, cmd, address)
	t.Cleanup(func() { i.signal(syscall.SIGKILL) })
	return i
}

func (i *instance) signal(signal syscall.Signal) {
	text, _ := os.ReadFile(filepath.Join(i.dir, "pid"))
	if pid, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
		_ = syscall.Kill(pid, signal)
	}
}

func (i *instance) invoke(ctx context.Context, event []byte) ([]byte, error) {
	i.signal(syscall.SIGCONT)
	defer i.signal(syscall.SIGSTOP)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, i.url, bytes.NewReader(event))
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	// The emulator tells of a failure and of a timeout under a 200.
	if err == nil && (response.StatusCode != http.StatusOK || !bytes.HasPrefix(answer, []byte("{")) || bytes.Contains(answer, []byte(`"errorType"`))) {
		err = fmt.Errorf("the function failed: %s", answer)
	}
	return answer, err
}

// run starts a server that lasts until t ends, and shows its log if t has failed.
func run(t testing.TB, name string, cmd *exec.Cmd, address string) {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	cmd.Stdout, cmd.Stderr = log, log
	must(t, cmd.Start())
	t.Cleanup(func() {
		_, _, _ = cmd.Process.Kill(), cmd.Wait(), log.Close()
		text, _ := os.ReadFile(log.Name())
		if bytes.Contains(text, []byte("DATA RACE")) {
			t.Errorf("%s raced", name)
		}
		if t.Failed() {
			t.Logf("%s said:\n%s", name, routine.ReplaceAll(text, nil))
		}
	})
	testenv.Eventually(t, name+" listens", func() bool {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
		return err == nil && conn.Close() == nil
	})
}

// routine matches the lines that the emulator and moto log for every call.
var routine = regexp.MustCompile(`(?m)^(\w+ RequestId:.*|.*HTTP/1.1" 200 -)\n`)

func freeAddress(t testing.TB) string {
	address, err := testenv.FreeAddress(t.Context())
	must(t, err)
	return address
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
