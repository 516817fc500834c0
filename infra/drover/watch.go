package drover

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/query"
)

// Watch tells of each change once, in order, until ctx ends or tell fails. Once
// it has been connected it outlasts an outage, and goes on where it was.
func (c Client) Watch(ctx context.Context, in query.DiffQuery, tell func(query.Change) error) error {
	w := watcher{in: in, pause: time.Second}
	for connected := false; ; {
		input, err := json.Marshal(w.in)
		if err != nil {
			return err
		}
		response, err := c.send(ctx, http.MethodGet, catalog.WatchPath, input)
		if err == nil {
			connected, err = true, w.read(bufio.NewReader(response.Body), tell)
			if _ = response.Body.Close(); err != nil {
				return err
			}
		} else if ctx.Err() == nil && (!connected || isFinal(err)) {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(w.pause):
		}
	}
}

func isFinal(err error) bool {
	status, answered := errors.AsType[*statusError](err)
	return catalog.Tellable(err) || answered && status.status < http.StatusInternalServerError && status.status != http.StatusTooManyRequests
}

type watcher struct {
	in    query.DiffQuery
	pause time.Duration
}

// read moves the cursor only at the end of an event, so half of one is read again.
func (w *watcher) read(stream *bufio.Reader, tell func(query.Change) error) error {
	id, data := w.in.Since, ""
	for line, cut := stream.ReadString('\n'); cut == nil; line, cut = stream.ReadString('\n') {
		switch field, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), ": "); field {
		case "id":
			id = query.Cursor(value)
		case "data":
			data = value
		case "retry":
			if millis, err := strconv.Atoi(value); err == nil {
				w.pause = time.Duration(millis) * time.Millisecond
			}
		case "":
			if err := deliver(data, tell); err != nil {
				return err
			}
			w.in.Since, data = id, ""
		}
	}
	return nil
}

func deliver(data string, tell func(query.Change) error) error {
	if data == "" {
		return nil
	}
	var change query.Change
	if err := json.Unmarshal([]byte(data), &change); err != nil {
		return err
	}
	return tell(change)
}
