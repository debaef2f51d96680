package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"fleettop/internal/demo/standin"
	"fleettop/internal/offspring"
)

// home is a scratch HOME. Every program runs in one, so the folders given are only ever read.
type home struct {
	*bench
	dir string
}

func (b *bench) newHome(name string) *home { return &home{b, filepath.Join(b.scratch, name+"-home")} }

func (h *home) claudeDir() string { return filepath.Join(h.dir, ".claude") }

func (h *home) stateDir() string { return filepath.Join(h.dir, ".local", "state", "fleettop") }

func (h *home) marker() offspring.Marker { return offspring.Marker("FLEETTOP_BENCH=" + h.dir) }

func (h *home) remove() {
	h.marker().End()
	os.RemoveAll(h.dir)
}

// furnish makes the home's folders, with the stand-in as the only claude.
func (h *home) furnish() error {
	bin := filepath.Join(h.dir, "bin")
	return cmp.Or(os.MkdirAll(filepath.Join(h.claudeDir(), "projects"), 0o700), os.MkdirAll(bin, 0o700),
		standin.Install(bin, h.binary))
}

func (h *home) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(h.ctx, program, args...)
	cmd.Dir = h.dir
	cmd.Env = []string{
		string(h.marker()), "HOME=" + h.dir, "TMPDIR=" + h.dir, "CLAUDE_CONFIG_DIR=" + h.claudeDir(),
		"PATH=" + filepath.Join(h.dir, "bin") + ":/usr/bin:/bin", "TERM=xterm-256color", "LANG=C.UTF-8",
	}
	return cmd
}

// measure runs a command, which must succeed, with its output discarded.
func measure(cmd *exec.Cmd) (cost, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	began := time.Now()
	if err := cmd.Run(); err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%s", cmd.Args[:min(len(cmd.Args), 6)], err, &stderr)
	}
	return cost{time.Since(began), cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10}, nil
}

func (h *home) fleettop(args ...string) trial {
	return func() (cost, error) { return measure(h.command(h.binary, args...)) }
}

// do runs fleettop for its effect.
func (h *home) do(args ...string) error {
	_, err := h.fleettop(args...)()
	return err
}

// uncached removes fleettop's cache and history before each run.
func (h *home) uncached(try trial) trial {
	return func() (cost, error) {
		kept := filepath.Join(h.stateDir(), "history")
		if err := cmp.Or(os.RemoveAll(filepath.Join(h.dir, ".cache")), os.RemoveAll(kept)); err != nil {
			return cost{}, err
		}
		return try()
	}
}

// history describes the transcripts in a home.
type history struct {
	files    []string
	bytes    int64
	projects []project // smallest first
}

type project struct {
	folder string
	bytes  int64
}

func (h history) String() string { return fmt.Sprintf("%.2g GB", float64(h.bytes)/1e9) }

// cwd is a working folder whose sessions Claude Code keeps in the project's folder.
func (p project) cwd() string { return strings.ReplaceAll(p.folder, "-", "/") }

func (h history) medianProject() project { return h.projects[len(h.projects)/2] }

func (h history) largestProject() project { return h.projects[len(h.projects)-1] }

// adopt furnishes the home with a Claude folder's projects, as hard links or, across file systems, copies.
func (h *home) adopt(folder, flagName string) (history, error) {
	if folder == "" {
		return history{}, fmt.Errorf("needs -%s", flagName)
	}
	var found history
	sizes := map[string]int64{}
	source := filepath.Join(folder, "projects")
	err := fs.WalkDir(os.DirFS(source), ".", func(name string, entry fs.DirEntry, err error) error {
		target := filepath.Join(h.claudeDir(), "projects", name)
		if err != nil || entry.IsDir() {
			return cmp.Or(err, os.MkdirAll(target, 0o700))
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if strings.HasSuffix(name, ".jsonl") {
			top, _, _ := strings.Cut(name, "/")
			sizes[top] += info.Size()
			found.files, found.bytes = append(found.files, target), found.bytes+info.Size()
		}
		if os.Link(filepath.Join(source, name), target) == nil {
			return nil
		}
		return exec.Command("cp", "-p", "--", filepath.Join(source, name), target).Run()
	})
	if err != nil {
		return found, fmt.Errorf("-%s %s: %w", flagName, source, err)
	} else if len(found.files) == 0 {
		return found, fmt.Errorf("-%s: %s holds no transcript", flagName, source)
	}
	for name, size := range sizes {
		found.projects = append(found.projects, project{name, size})
	}
	slices.SortFunc(found.projects, func(a, b project) int { return cmp.Compare(a.bytes, b.bytes) })
	return found, h.furnish()
}
