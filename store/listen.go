package store

import (
	"context"
	"errors"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	channel = "drover"
	// heartbeat finds out a connection that has died without a word.
	heartbeat      = 15 * time.Second
	reconnectPause = 500 * time.Millisecond
)

// announce tells the other processes of a transaction's wakes, once it commits.
func (s *Store) announce(ctx context.Context, t *tx) error {
	notice := []string{s.id}
	for topic, wake := range t.wakes {
		if wake {
			notice = append(notice, strconv.Itoa(topic))
		}
	}
	if s.server == nil || len(notice) == 1 {
		return nil
	}
	return t.exec(ctx, `SELECT pg_notify($1, $2)`, channel, strings.Join(notice, " "))
}

// Listen lets the changes of other processes wake this one's waiters, until ctx
// ends. On SQLite, which has no way to tell of them, it returns at once.
func (s *Store) Listen(ctx context.Context, log *slog.Logger) {
	for down := false; s.server != nil; down = true {
		err := s.listen(ctx, func() {
			if down {
				log.Info("the store answers again")
			}
			down = false
		})
		if ctx.Err() == nil && !down {
			log.Warn("lost the connection to the store; trying until it answers", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(reconnectPause):
		}
	}
}

func (s *Store) listen(ctx context.Context, connected func()) error {
	conn, err := pgx.ConnectConfig(ctx, s.server)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, `LISTEN `+channel); err != nil {
		return err
	}
	connected()
	for topic := range topics { // Anything may have happened while nobody listened.
		s.signals[topic].fire()
	}
	for {
		if err := s.awaitNotice(ctx, conn); err != nil {
			return err
		}
	}
}

func (s *Store) awaitNotice(ctx context.Context, conn *pgx.Conn) error {
	waitCtx, endWait := context.WithTimeout(ctx, heartbeat)
	defer endWait()
	notice, err := conn.WaitForNotification(waitCtx)
	if errors.Is(err, context.DeadlineExceeded) {
		pingCtx, endPing := context.WithTimeout(ctx, heartbeat)
		defer endPing()
		return conn.Ping(pingCtx)
	} else if err != nil {
		return err
	}
	sender, numbers, _ := strings.Cut(notice.Payload, " ")
	for number := range strings.FieldsSeq(numbers) {
		// A newer replica may know more topics.
		if n, err := strconv.ParseUint(number, 10, 8); err == nil && topic(n) < topics && sender != s.id {
			s.signals[n].fire()
		}
	}
	return nil
}
