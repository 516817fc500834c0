package session

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"time"

	"github.com/drover/drover/app/access"
)

const (
	actionTimeout = 25 * time.Second
	// recordTimeout is for storing what came of an action. A claim lasts for both, so only a process that has died loses it.
	recordTimeout = 5 * time.Second
	// answerInterval is how often a repeat looks for the answer that the first will get.
	answerInterval = 50 * time.Millisecond
)

// ErrUnderWay is the answer to a repeat whose action has not ended.
var ErrUnderWay = errors.New("an earlier request is still at it")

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
	for {
		answer, err := s.TryOnce(ctx, submission, actionTimeout, action)
		if !errors.Is(err, ErrUnderWay) {
			return answer, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(answerInterval):
		}
	}
}

// TryOnce is Once for a slow action. A repeat does not wait for it, but gets ErrUnderWay.
// An answer that cannot be stored is returned with the error.
func (s *Sessions) TryOnce(ctx context.Context, submission Submission, timeout time.Duration, action func(context.Context) ([]byte, error)) ([]byte, error) {
	box, err := boxFor(submission.seal)
	if err != nil {
		return nil, err
	}
	// A claim that was cancelled as it committed would hold repeats up for a whole lease.
	detached := context.WithoutCancel(ctx)
	claimed, err := s.Store.ClaimSubmission(detached, submission.hash(), s.Now().Add(timeout+recordTimeout), submission.expiresAt)
	if err != nil {
		return nil, err
	}
	if !claimed {
		sealed, err := s.Store.SubmissionAnswer(ctx, submission.hash())
		if err != nil || len(sealed) == 0 {
			return nil, cmp.Or(err, ErrUnderWay)
		}
		return box.Open(nil, nil, sealed, nil)
	}

	actionCtx, cancelAction := context.WithTimeout(detached, timeout)
	defer cancelAction()
	answer, err := action(actionCtx)
	recordCtx, cancelRecord := context.WithTimeout(detached, recordTimeout)
	defer cancelRecord()
	if err != nil {
		return nil, errors.Join(err, s.Forget(recordCtx, submission))
	}
	return answer, s.Store.AnswerSubmission(recordCtx, submission.hash(), box.Seal(nil, nil, answer, nil))
}

// Forget drops a submission and its answer, so that a repeat runs the action again.
func (s *Sessions) Forget(ctx context.Context, submission Submission) error {
	return s.Store.ForgetSubmission(ctx, submission.hash())
}
