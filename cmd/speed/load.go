package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"iter"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/drover/drover/infra/sim/hub"
)

// onTheWire makes a whole request ahead of time, since the sender shares the
// cores with the server that it measures.
func onTheWire(ctx context.Context, delivery hub.Delivery, secret string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://127.0.0.1/webhook", bytes.NewReader(delivery.Payload))
	if err != nil {
		return nil, err
	}
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(delivery.Payload)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-GitHub-Event", delivery.Event)
	request.Header.Set("X-GitHub-Delivery", delivery.GUID)
	request.Header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
	var wire bytes.Buffer
	err = request.Write(&wire)
	return wire.Bytes(), err
}

// receiver is a server of webhooks, and what it has done under load.
type receiver struct {
	*process
	url string
	// success is the only status that it may answer.
	success int

	// sent counts the requests, all of which were answered with success.
	sent  atomic.Int64
	rates []float64
	// costs are the CPU time of one request.
	costs []time.Duration
	peak  megabytes
}

// round sends the requests in rotation for a time. The receiver is stopped
// between its rounds, so that its background work slows no other.
func (r *receiver) round(ctx context.Context, requests [][]byte, connections int, lasting time.Duration) error {
	if err := r.Process.Signal(syscall.SIGCONT); err != nil {
		return err
	}
	before, began := r.sent.Load(), time.Now()
	rotation := func(yield func([]byte) bool) {
		for time.Since(began) < lasting {
			if !yield(requests[r.sent.Add(1)%int64(len(requests))]) {
				return
			}
		}
	}
	used, err := r.during(func() error {
		var senders errgroup.Group
		for range connections {
			senders.Go(func() error { return r.send(ctx, rotation) })
		}
		return senders.Wait()
	})
	if err != nil {
		return err
	}
	sent := r.sent.Load() - before
	r.rates, r.costs, r.peak = append(r.rates, float64(sent)/time.Since(began).Seconds()), append(r.costs, used.cpu/time.Duration(sent)), used.peak
	return r.Process.Signal(syscall.SIGSTOP)
}

// sendEach sends the requests once, all at the same time.
func (r *receiver) sendEach(ctx context.Context, requests [][]byte) error {
	if err := r.Process.Signal(syscall.SIGCONT); err != nil {
		return err
	}
	var senders errgroup.Group
	for one := range slices.Chunk(requests, 1) {
		senders.Go(func() error { return r.send(ctx, slices.Values(one)) })
	}
	return senders.Wait()
}

// send keeps one request in flight on one connection.
func (r *receiver) send(ctx context.Context, requests iter.Seq[[]byte]) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", strings.TrimPrefix(r.url, "http://"))
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	answers := bufio.NewReader(conn)
	for request := range requests {
		if _, err := conn.Write(request); err != nil {
			return err
		}
		answer, err := http.ReadResponse(answers, nil)
		if err != nil {
			return err
		}
		if answer.StatusCode != r.success {
			text, _ := io.ReadAll(answer.Body)
			return fmt.Errorf("%s answered %s: %s", r.Path, answer.Status, text)
		}
		if err := answer.Body.Close(); err != nil {
			return err
		}
	}
	return nil
}

func (r *receiver) String() string {
	return fmt.Sprintf("%s/s, %d µs of CPU each, %s", count(median(r.rates)), median(r.costs).Microseconds(), r.peak)
}
