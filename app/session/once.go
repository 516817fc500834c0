package session

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"time"

	"github.com/drover/drover/app/access"
)

const (
	// actionTimeout is shorter than submissionLease, so only a process that has died loses its claim.
	actionTimeout   = 25 * time.Second
	submissionLease = 30 * time.Second
	// answerInterval is how often a repeat looks for the answer that the first will get.
	answerInterval = 50 * time.Millisecond
)

type submissionStore interface {
	// ClaimSubmission succeeds if the submission is new, or if its lease has lapsed without an answer.
	ClaimSubmission(ctx context.Context, hash access.Hash, leaseUntil, expiresAt time.Time) (claimed bool, err error)
	// SubmissionAnswer is empty while there is none.
	SubmissionAnswer(ctx context.Context, hash access.Hash) ([]byte, error)
	AnswerSubmission(ctx context.Context, hash access.Hash, sealed []byte) error
	ForgetSubmission(ctx context.Context, hash access.Hash) error
}

// Submission is a form that a browser has sent. It is the same however often the
// form is sent, and cannot be worked out from the store.
type Submission struct {
	// Key is for a use case that takes an idempotency key.
	Key string
	// Secret is for an action that makes up a secret, so that it makes up the same one if it is run again after a crash.
	Secret string

	// seal encrypts the answer, which may show a secret.
	seal      string
	expiresAt time.Time
}

// NewSubmission takes a secret that only the browser has, and all that the form says.
// Its answer is kept until it expires.
func NewSubmission(secret, form string, expiresAt time.Time) Submission {
	derive := func(purpose string) string {
		mac := hmac.New(sha256.New, []byte(secret))
		mac.Write([]byte(purpose + "\x00" + form))
		return base32.StdEncoding.WithPadding(base32.NoPadding).EncodeToString(mac.Sum(nil)[:16])
	}
	return Submission{Key: derive("key"), Secret: derive("secret"), seal: derive("seal"), expiresAt: expiresAt}
}

func (s Submission) hash() access.Hash { return access.HashOf(s.Key) }

// Once runs a submission's action, and gives its answer to every repeat.
// An action that fails is forgotten, so a repeat tries it again.
//
// The action goes on if ctx ends: a browser hangs up on the first click of a double click.
func (s *Sessions) Once(ctx context.Context, submission Submission, action func(context.Context) ([]byte, error)) ([]byte, error) {
	box, err := boxFor(submission.seal)
	if err != nil {
		return nil, err
	}
	sealed, err := s.claimOrAwait(ctx, submission)
	if err != nil {
		return nil, err
	}
	if len(sealed) > 0 {
		return box.Open(nil, nil, sealed, nil)
	}

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), actionTimeout)
	defer cancel()
	answer, err := action(ctx)
	if err != nil {
		return nil, errors.Join(err, s.Store.ForgetSubmission(ctx, submission.hash()))
	}
	return answer, s.Store.AnswerSubmission(ctx, submission.hash(), box.Seal(nil, nil, answer, nil))
}

// claimOrAwait returns the sealed answer, or nothing if the caller is to run the action.
func (s *Sessions) claimOrAwait(ctx context.Context, submission Submission) ([]byte, error) {
	for {
		// A claim that was cancelled as it committed would hold repeats up for a whole lease.
		claimed, err := s.Store.ClaimSubmission(context.WithoutCancel(ctx), submission.hash(), s.Now().Add(submissionLease), submission.expiresAt)
		if err != nil || claimed {
			return nil, err
		}
		sealed, err := s.Store.SubmissionAnswer(ctx, submission.hash())
		if err != nil || len(sealed) > 0 {
			return sealed, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(answerInterval):
		}
	}
}
