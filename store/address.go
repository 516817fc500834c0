package store

import "context"

// keptAddresses is room for every replica, and forgets the ports of long ago.
const keptAddresses = 16

// Address is where a service takes requests.
type Address struct {
	// Listen is a URL for programs on its machine. Public is empty if it was given none.
	Listen, Public string
}

// NoteAddress records that a service has started.
func (s *Store) NoteAddress(ctx context.Context, address Address) error {
	return s.write(ctx, func(t *tx) error {
		err := t.exec(ctx, `
			INSERT INTO addresses (listen_url, public_url, started_at) VALUES ($1, $2, $3)
			ON CONFLICT (listen_url) DO UPDATE SET public_url = $2, started_at = $3`, address.Listen, address.Public, millis(t.now))
		if err != nil {
			return err
		}
		return t.exec(ctx, `DELETE FROM addresses WHERE listen_url NOT IN (SELECT listen_url FROM addresses ORDER BY started_at DESC LIMIT $1)`, keptAddresses)
	})
}

// Addresses lists those of the services that started last, newest first. Some may have stopped since.
func (s *Store) Addresses(ctx context.Context) ([]Address, error) {
	into := func(a *Address) []any { return []any{&a.Listen, &a.Public} }
	return all(ctx, s.reader, into, `SELECT listen_url, public_url FROM addresses ORDER BY started_at DESC`)
}
