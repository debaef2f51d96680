// Command bench measures fleettop against its speed targets, beside ccusage where that has the
// same job, and prints Markdown. It runs on Linux. docs/performance.md describes the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"
)

// bench holds the flags and the scratch folder of one run.
type bench struct {
	small, large, huge string
	ccusage, binary    string
	openssh            string
	runs, manyHosts    int
	idle, soak         time.Duration
	transcriptGB       float64

	ctx     context.Context
	scratch string
}

// measurement makes one or more rows of the table.
type measurement struct {
	name    string
	measure func(*bench, *home) ([]row, error)
}

func measurements() []measurement {
	return []measurement{
		{"usage", (*bench).usage},
		{"search", (*bench).search},
		{"years", (*bench).years},
		{"start", (*bench).start},
		{"follow", (*bench).follow},
		{"keys", (*bench).keys},
		{"hosts", (*bench).hosts},
		{"idle", (*bench).idleCPU},
		{"hook", (*bench).hook},
		{"live", (*bench).liveCommands},
		{"scale", (*bench).scale},
		{"transcript", (*bench).transcript},
		{"commands", (*bench).commands},
		{"soak", (*bench).soakDemo},
	}
}

func main() {
	var names []string
	for _, m := range measurements() {
		names = append(names, m.name)
	}
	b := &bench{}
	flag.StringVar(&b.small, "small", "", "a Claude `folder` of a few MB, for the commands")
	flag.StringVar(&b.large, "large", "", "a Claude `folder` of 1 GB")
	flag.StringVar(&b.huge, "huge", "", "a Claude `folder` of 10 GB, for scale")
	flag.StringVar(&b.ccusage, "ccusage", "", "the `path` of ccusage's binary")
	flag.StringVar(&b.binary, "fleettop", "", "the `path` of the binary to measure (default: build this checkout)")
	flag.StringVar(&b.openssh, "openssh", "", "the `folder` in which .ci/tools has unpacked OpenSSH; it needs root")
	flag.IntVar(&b.manyHosts, "hosts", 20, "how many hosts are busy while keys are timed")
	flag.IntVar(&b.runs, "runs", 5, "how many times to run each command")
	flag.DurationVar(&b.idle, "idle", time.Minute, "how long to watch an idle UI and guard")
	flag.DurationVar(&b.soak, "soak", 30*time.Minute, "how long to leave the demo running")
	flag.Float64Var(&b.transcriptGB, "transcript", 5,
		"the size in `GB` of the one large transcript, which is written under TMPDIR")
	rows := flag.String("rows", strings.Join(names, ","), "the `names` of what to measure")
	flag.Parse()

	picked := strings.Split(*rows, ",")
	isUnknown := func(name string) bool { return !slices.Contains(names, name) }
	if flag.NArg() > 0 || b.runs < 1 || slices.ContainsFunc(picked, isUnknown) {
		flag.Usage()
		os.Exit(2)
	}
	if err := b.run(picked); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(picked []string) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	b.ctx = ctx
	if b.scratch, err = os.MkdirTemp("", "fleettop-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	if err := b.findPrograms(); err != nil {
		return err
	}

	printHeader(b.runs)
	for _, m := range measurements() {
		if !slices.Contains(picked, m.name) || ctx.Err() != nil {
			continue
		}
		forgetPeakMemory()
		h := b.newHome(m.name)
		rows, failure := m.measure(b, h)
		h.remove()
		if failure != nil {
			reason, _, _ := strings.Cut(failure.Error(), "\n")
			rows = append(rows, row{what: m.name, measured: "not measured: " + reason})
			err = errors.Join(err, fmt.Errorf("%s: %w", m.name, failure))
		}
		for _, r := range rows {
			fmt.Println(r)
		}
	}
	return errors.Join(err, ctx.Err())
}

// findPrograms makes the programs' paths absolute, and builds fleettop as a release is built.
func (b *bench) findPrograms() (err error) {
	if b.ccusage != "" {
		if b.ccusage, err = filepath.Abs(b.ccusage); err != nil {
			return err
		}
	}
	if b.binary != "" {
		b.binary, err = filepath.Abs(b.binary)
		return err
	}
	b.binary = filepath.Join(b.scratch, "fleettop")
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", b.binary, "fleettop")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	build.Stderr = os.Stderr
	return build.Run()
}

// forgetPeakMemory lowers this process's own peak, because Linux counts it toward each child's.
func forgetPeakMemory() {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // without it the figures can only be too high
}

// wait waits, unless the run is interrupted.
func (b *bench) wait(d time.Duration) error {
	select {
	case <-time.After(d):
	case <-b.ctx.Done():
	}
	return b.ctx.Err()
}
