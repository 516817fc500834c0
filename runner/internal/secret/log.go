package secret

import (
	"context"
	"log/slog"
)

// Logger returns log with the secrets masked in every message and value.
func (s *Set) Logger(log *slog.Logger) *slog.Logger { return slog.New(handler{log.Handler(), s}) }

type handler struct {
	slog.Handler
	set *Set
}

func (h handler) Handle(ctx context.Context, record slog.Record) error {
	clean := slog.NewRecord(record.Time, record.Level, h.set.Redact(record.Message), record.PC)
	for attr := range record.Attrs {
		clean.AddAttrs(h.redact(attr))
	}
	return h.Handler.Handle(ctx, clean)
}

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	clean := make([]slog.Attr, len(attrs))
	for i, attr := range attrs {
		clean[i] = h.redact(attr)
	}
	return handler{h.Handler.WithAttrs(clean), h.set}
}

func (h handler) WithGroup(name string) slog.Handler {
	return handler{h.Handler.WithGroup(name), h.set}
}

// redact leaves a value without secrets as it is, so that numbers stay numbers.
func (h handler) redact(attr slog.Attr) slog.Attr {
	text := attr.Value.Resolve().String()
	if clean := h.set.Redact(text); clean != text {
		return slog.String(attr.Key, clean)
	}
	return attr
}
