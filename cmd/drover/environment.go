package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// localAnnotation marks the flags that --server would leave without effect.
const localAnnotation = "drover-local"

// twinAnnotation marks the flags that have their value from the environment.
const twinAnnotation = "drover-twin"

// markLocal says of some flags that they name a service on this machine.
func markLocal(flags *pflag.FlagSet, names ...string) {
	for _, name := range names {
		cobra.CheckErr(flags.SetAnnotation(name, localAnnotation, []string{"true"}))
	}
}

// applyEnvironment gives each flag that was not typed the value of its twin. A typed
// flag that names a service on this machine wins over DROVER_SERVER too.
func applyEnvironment(flags *pflag.FlagSet) error {
	local := typedLocal(flags)
	if local != "" && flags.Changed("server") && flags.Lookup("server").Value.String() != "" {
		return fmt.Errorf("--server asks a service at an address, and --%s is for one on this machine; give only one of them", local)
	}
	var errs []error
	flags.VisitAll(func(flag *pflag.Flag) {
		twin := "DROVER_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		// Trimmed, because an environment file saved on Windows ends each value with a CR.
		value := strings.TrimSpace(os.Getenv(twin))
		if flag.Changed || value == "" || flag.Name == "server" && local != "" {
			return
		}
		errs = append(errs, flags.SetAnnotation(flag.Name, twinAnnotation, []string{twin}))
		if err := flags.Set(flag.Name, value); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", twin, err))
		}
	})
	return errors.Join(errs...)
}

// typedLocal names a marked flag that was typed, if there is one.
func typedLocal(flags *pflag.FlagSet) (name string) {
	flags.Visit(func(flag *pflag.Flag) {
		if flag.Annotations[localAnnotation] != nil && flag.Annotations[twinAnnotation] == nil {
			name = flag.Name
		}
	})
	return name
}
