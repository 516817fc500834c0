package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"
)

// applyEnvironment gives each flag that was not typed the value of its twin.
func applyEnvironment(flags *pflag.FlagSet) error {
	var errs []error
	flags.VisitAll(func(flag *pflag.Flag) {
		twin := "DROVER_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		// Trimmed, because an environment file saved on Windows ends each value with a CR.
		value := strings.TrimSpace(os.Getenv(twin))
		if flag.Changed || value == "" {
			return
		}
		if err := flags.Set(flag.Name, value); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", twin, err))
		}
	})
	return errors.Join(errs...)
}
