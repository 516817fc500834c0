package main

import "github.com/spf13/cobra"

func commands() []*cobra.Command {
	return []*cobra.Command{
		newBackupCommand(),
		newDemoCommand(),
		newDoctorCommand(),
		newLintCommand(),
		newLogsCommand(),
		newMigrateCommand(),
		newPauseCommand(),
		newResumeCommand(),
		newRunnerCommand(),
		newServeCommand(),
		newTokenCommand(),
	}
}
