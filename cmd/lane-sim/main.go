// Command lane-sim sends simulated travellers through real booths, and prints
// their summaries as they come back from an MQTT broker. It is a desk tool, and
// is never shipped on a board.
package main

import (
	"github.com/spf13/cobra"

	"example.org/edge-agent/internal/common/cli"
)

func main() { cli.Main(rootCommand()) }

func rootCommand() *cobra.Command {
	root := runCommand()
	cli.AddVersionFlag(root)
	root.CompletionOptions.DisableDefaultCmd = true
	root.PersistentFlags().Bool(cli.JSONFlag, false, "print one JSON object a line")
	root.AddCommand(evaluateCommand())
	return root
}
