package store

import (
	"context"
	"encoding/base64"
	"time"

	"github.com/drover/drover/app/access"
)

// ClaimSubmission takes one that is new, or whose lease has lapsed without an answer.
// It sweeps out those that have expired.
func (s *Store) ClaimSubmission(ctx context.Context, hash access.Hash, leaseUntil, expiresAt time.Time) (claimed bool, err error) {
	err = s.write(ctx, func(t *tx) error {
		if err := t.exec(ctx, `DELETE FROM submissions WHERE expires_at <= $1`, millis(t.now)); err != nil {
			return err
		}
		claimed, err = t.changed(ctx, `
			INSERT INTO submissions (hash, lease_until, expires_at) VALUES ($1, $2, $3)
			ON CONFLICT (hash) DO UPDATE SET lease_until = $2 WHERE submissions.answer = '' AND submissions.lease_until <= $4`,
			hash, millis(leaseUntil), millis(expiresAt), millis(t.now))
		return err
	})
	return claimed, err
}

// SubmissionAnswer gives the sealed answer, which is empty while there is none.
func (s *Store) SubmissionAnswer(ctx context.Context, hash access.Hash) ([]byte, error) {
	answer, err := optional(ctx, s.reader, itself[string], `SELECT answer FROM submissions WHERE hash = $1`, hash)
	if err != nil || answer == nil {
		return nil, err
	}
	return base64.StdEncoding.DecodeString(*answer)
}

// AnswerSubmission stores the sealed answer.
func (s *Store) AnswerSubmission(ctx context.Context, hash access.Hash, sealed []byte) error {
	return s.write(ctx, func(t *tx) error {
		return t.exec(ctx, `UPDATE submissions SET answer = $2 WHERE hash = $1`, hash, base64.StdEncoding.EncodeToString(sealed))
	})
}

// ForgetSubmission lets the next repeat claim it.
func (s *Store) ForgetSubmission(ctx context.Context, hash access.Hash) error {
	return s.write(ctx, func(t *tx) error { return t.exec(ctx, `DELETE FROM submissions WHERE hash = $1`, hash) })
}
