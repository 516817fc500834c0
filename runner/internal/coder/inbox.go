package coder

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
)

// inbox stands between an agent's output and the SDK, which hangs up on a line
// of 10 MB or when it has 1,024 notifications queued. The inbox cuts lines, and
// handles each notification before it reads on, so an agent that is too fast
// waits at its pipe. The SDK reads only requests and responses from it.
type inbox struct {
	output *bufio.Reader
	notify func(method string, params json.RawMessage)
	// released is closed when reading may start.
	released chan struct{}
	unread   bytes.Reader
}

func newInbox(output io.Reader, notify func(string, json.RawMessage)) *inbox {
	return &inbox{output: bufio.NewReader(output), notify: notify, released: make(chan struct{})}
}

func (in *inbox) Read(p []byte) (int, error) {
	<-in.released
	for in.unread.Len() == 0 {
		line, err := readCutLine(in.output)
		if err != nil {
			return 0, err
		}
		var message struct {
			ID     *json.RawMessage
			Method string
			Params json.RawMessage
		}
		switch err := json.Unmarshal(line, &message); {
		case err != nil: // Agents print other things too.
		case message.ID == nil:
			in.notify(message.Method, message.Params)
		default:
			in.unread.Reset(append(line, '\n'))
		}
	}
	return in.unread.Read(p)
}
