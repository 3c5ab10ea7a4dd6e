package ui

import "github.com/spf13/cobra"

func memoryCommand() *cobra.Command { return &cobra.Command{Use: "memory"} }
