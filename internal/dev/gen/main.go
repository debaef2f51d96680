// Command gen writes what is derived from fleettop's commands and keys: docs/commands.md, or the
// man pages and shell completions of a package. It is apart so that fleettop does not link a Markdown renderer.
package main

//go:generate go -C ../../.. run ./internal/dev/gen

import (
	"bytes"
	"flag"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"fleettop/internal/cli"
)

const referencePath = "docs/commands.md"

func main() {
	check := flag.Bool("check", false, "fail if "+referencePath+" is out of date, and write nothing")
	share := flag.String("share", "", "write man pages and completions under this `folder`, laid out as /usr/share is")
	version := flag.String("version", "", "the version that the man pages name")
	flag.Parse()

	root := cli.NewRoot()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	var err error
	switch {
	case *share != "":
		err = writeShare(root, *share, *version)
	case *check:
		err = checkReference(root)
	default:
		err = os.WriteFile(referencePath, reference(root), 0o644)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "gen:", err)
		os.Exit(1)
	}
}

func checkReference(root *cobra.Command) error {
	current, err := os.ReadFile(referencePath)
	if err == nil && !bytes.Equal(current, reference(root)) {
		return fmt.Errorf("%s is out of date; run `go generate ./...`", referencePath)
	}
	return err
}
