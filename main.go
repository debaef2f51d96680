// Command fleettop watches, stops and sweeps with Claude Code agents.
package main

import (
	"os"

	"fleettop/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}
