// Drover-lambda is Drover's service under AWS Lambda. One binary is both of the
// functions in template.yaml, and a function's Handler says which.
package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"

	"github.com/aws/aws-lambda-go/lambda"
)

func main() {
	slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, nil)))
	handler, err := newHandler(context.Background(), os.Getenv)
	if err != nil {
		slog.Error("cannot start", "error", err)
		os.Exit(1)
	}
	lambda.Start(handler)
}

// newHandler leaves the database alone, since that may be asleep.
func newHandler(ctx context.Context, getenv func(string) string) (lambda.Handler, error) {
	settings, err := readSettings(getenv)
	if err != nil {
		return nil, err
	}
	f, err := newFunction(ctx, settings)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", settings.handler, err)
	}
	if settings.handler == webHandler {
		return lambda.NewHandler(f.serve), nil
	}
	return lambda.NewHandler(f.work), nil
}
