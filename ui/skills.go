package ui

import "github.com/spf13/cobra"

func skillsCommand() *cobra.Command {
	return &cobra.Command{Use: "skills"}
}
