// Package standin is a stand-in for `claude -p` with stream-json input and output, which needs
// no account and no network. It serves the demo's sweeps and the quick tests.
//
// In place of a model, it counts the lines that hold the prompt's first name() under the first path
// that the prompt names. Offered the Edit tool, it also adds a comment to a file there.
// A folder that holds ErrorFile fails with that file's text as its API error; one that holds
// HangFile never answers. Of the limits, it obeys --max-turns and --max-budget-usd, and of
// the hooks, only those for SessionStart given as JSON in --settings.
package standin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/pflag"

	"fleettop/fleet"
	"fleettop/internal/atomicfile"
	"fleettop/internal/demo/claudefile"
	"fleettop/internal/safetext"
)

// The files and the variable that steer a worker.
const (
	ErrorFile = ".api-error"
	HangFile  = ".hang"
	PaceVar   = "FLEETTOP_DEMO_PACE" // the usual time for a reply, such as 1s; none if unset
)

// ErrFailed is returned, as Claude Code exits with 1, when the last result was an error.
var ErrFailed = errors.New("the last result was an error")

// Install writes a claude into dir that runs the stand-in of the given fleettop binary.
func Install(dir, binary string) error {
	script := "#!/bin/sh\nexec " + safetext.ShellWord(binary) + " demo claude \"$@\"\n"
	return atomicfile.WriteVolatile(filepath.Join(dir, "claude"), []byte(script), 0o755)
}

type options struct {
	sessionID, resume, model, schema, settings, name string
	tools                                            []string
	maxTurns                                         int
	maxUSD                                           float64
	version, print                                   bool
}

func parseOptions(args []string) (options, error) {
	var o options
	flags := pflag.NewFlagSet("claude", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	flags.StringVar(&o.sessionID, "session-id", "", "")
	flags.StringVar(&o.resume, "resume", "", "")
	flags.StringVar(&o.model, "model", "", "")
	flags.StringVar(&o.schema, "json-schema", "", "")
	flags.StringVar(&o.settings, "settings", "", "")
	flags.StringVar(&o.name, "name", "", "")
	flags.StringSliceVar(&o.tools, "tools", []string{}, "")
	flags.IntVar(&o.maxTurns, "max-turns", 0, "")
	flags.Float64Var(&o.maxUSD, "max-budget-usd", 0, "")
	flags.BoolVarP(&o.version, "version", "v", false, "")
	flags.BoolVarP(&o.print, "print", "p", false, "")
	err := flags.Parse(args)
	if o.schema != "" {
		o.tools = append(o.tools, "StructuredOutput")
	}
	return o, err
}

// Run acts as claude with these arguments until its input ends or ctx does.
func Run(ctx context.Context, args []string, in io.Reader, out io.Writer) error {
	o, err := parseOptions(args)
	switch {
	case err != nil:
		return err
	case o.version:
		_, err := fmt.Fprintln(out, claudefile.Version, "(Claude Code)")
		return err
	case !o.print:
		return errors.New("the demo's stand-in for Claude Code only runs with -p")
	}
	cwd, err := os.Getwd()
	if err != nil {
		return err
	}
	root := cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(os.Getenv("HOME"), ".claude"))
	session := claudefile.NewSession(root, cwd, cmp.Or(o.sessionID, o.resume, claudefile.NewUUID()))
	pace, _ := time.ParseDuration(os.Getenv(PaceVar))
	w := &worker{options: o, session: session, out: out, pace: pace, inbox: readInput(in)}
	w.model = claudefile.Model(o.model)
	session.SetStatus(fleet.SessionIdle)
	defer session.Exit()
	w.runStartHooks()
	return w.serve(ctx)
}
