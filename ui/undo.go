package ui

import "github.com/spf13/cobra"

func undoCommand() *cobra.Command { return &cobra.Command{Use: "undo"} }
