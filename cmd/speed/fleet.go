package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/drover/drover/app/job"
)

// longPoll is how long a real runner asks for its claim to be held open.
const longPoll = 25 * time.Second

// fleet is runners that speak the protocol and do no work: each claims jobs, and
// holds on to them. Thousands of real ones would not fit on one machine.
type fleet struct {
	client  *http.Client
	claims  chan claimed
	failed  context.Context
	fail    context.CancelCauseFunc
	running sync.WaitGroup
}

type claimed struct {
	job.Assignment
	at time.Time
}

// startFleet returns once all are waiting. Their calls end evenly spread, as in a
// fleet that has been up for a while.
func (w *world) startFleet(ctx context.Context, runners int) (*fleet, error) {
	f := &fleet{client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: runners}}, claims: make(chan claimed, runners)}
	f.failed, f.fail = context.WithCancelCause(ctx)
	began := time.Now()
	var arriving errgroup.Group
	arriving.SetLimit(32)
	for i := range runners {
		name := fmt.Sprint("box-", i)
		claim := job.Claim{Protocol: job.Protocol, Runner: job.Runner{ID: job.RunnerID(name), Name: name, Slots: 1000, Kinds: []job.Kind{job.Build}, Coders: []job.Coder{{Name: "none"}}}}
		arriving.Go(func() error {
			// The first call waits for nothing, and so keeps all from connecting in one instant.
			_, err := f.claim(w, claim)
			f.running.Go(func() {
				phase := longPoll * time.Duration(i) / time.Duration(runners)
				claim.Wait = job.InSeconds(longPoll - (time.Since(began)+phase)%longPoll)
				f.fail(f.run(w, claim))
			})
			return err
		})
	}
	return f, arriving.Wait()
}

func (f *fleet) stop() {
	f.fail(nil)
	f.running.Wait()
	f.client.CloseIdleConnections()
}

func (f *fleet) run(w *world, claim job.Claim) error {
	for ; ; claim.Wait = job.InSeconds(longPoll) {
		offer, err := f.claim(w, claim)
		if err != nil {
			return err
		}
		if offer.Assignment == nil {
			continue
		}
		claim.Holding = append(claim.Holding, offer.Assignment.Attempt)
		select {
		case f.claims <- claimed{*offer.Assignment, time.Now()}:
		case <-f.failed.Done():
			return nil
		}
	}
}

func (f *fleet) claim(w *world, claim job.Claim) (offer job.Offer, err error) {
	body, err := json.Marshal(claim)
	if err != nil {
		return offer, err
	}
	request, err := http.NewRequestWithContext(f.failed, http.MethodPost, w.url+job.ClaimPath, bytes.NewReader(body))
	if err != nil {
		return offer, err
	}
	request.Header.Set("Authorization", "Bearer "+w.runnerToken)
	answer, err := f.client.Do(request)
	if err != nil {
		return offer, err
	}
	defer answer.Body.Close()
	if body, err = io.ReadAll(answer.Body); err != nil {
		return offer, err
	}
	if answer.StatusCode != http.StatusOK {
		return offer, fmt.Errorf("a claim was answered %s: %s", answer.Status, body)
	}
	return offer, json.Unmarshal(body, &offer)
}

// next waits for any runner to be given a job.
func (f *fleet) next() (claimed, error) {
	select {
	case claim := <-f.claims:
		return claim, nil
	case <-f.failed.Done():
		return claimed{}, context.Cause(f.failed)
	}
}
