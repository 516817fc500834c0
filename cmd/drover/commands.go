package main

import "github.com/spf13/cobra"

func commands() []*cobra.Command {
	return []*cobra.Command{
		newDemoCommand(),
		newDoctorCommand(),
		newLintCommand(),
		newLogsCommand(),
		newPauseCommand(),
		newResumeCommand(),
		newRunnerCommand(),
		newServeCommand(),
		newTokenCommand(),
	}
}
