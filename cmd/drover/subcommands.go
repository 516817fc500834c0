package main

import "github.com/spf13/cobra"

func subcommands() []*cobra.Command {
	return []*cobra.Command{
		newAccountsCommand(),
		newBackupCommand(),
		newBoardCommand(),
		newBoardsCommand(),
		newCardCommand(),
		newCheckoutCommand(),
		newConsoleCommand(),
		newDemoCommand(),
		newDispatchCommand(),
		newDoctorCommand(),
		newLintCommand(),
		newLogsCommand(),
		newMCPCommand(),
		newMigrateCommand(),
		newNotifyCommand(),
		newOnboardCommand(),
		newPauseCommand(),
		newPortfolioCommand(),
		newResumeCommand(),
		newRetroCommand(),
		newRoutinesCommand(),
		newRungCommand(),
		newRunnerCommand(),
		newServeCommand(),
		newTokenCommand(),
		newVersionCommand(),
	}
}
