package claude

import (
	"encoding/json"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"fleettop/fleet"
	"fleettop/internal/descriptors"
	"fleettop/internal/jsontext"
	"fleettop/internal/proc"
	"fleettop/internal/rawfile"
)

// Registration is a running Claude Code's note of itself in sessions/. It has no heartbeat,
// and SIGKILL leaves it behind.
type Registration struct {
	PID        int    `json:"pid"`
	ProcStart  string `json:"procStart"`
	PIDDomain  string `json:"pidDomain"`
	SessionID  string `json:"sessionId"`
	Cwd        string `json:"cwd"`
	StartedAt  int64  `json:"startedAt"`
	Version    string `json:"version"`
	Status     string `json:"status"`
	StatusAt   int64  `json:"statusUpdatedAt"`
	WaitingFor string `json:"waitingFor"`
	Tmux       string `json:"tmux"`
	Socket     string `json:"messagingSocketPath"`
	JobID      string `json:"jobId"`
	Entrypoint string `json:"entrypoint"`
	Name       string `json:"name"`
	ParkedJob  string `json:"parkedJobId"` // to which it has handed its session
	Spare      bool   `json:"spare"`       // it waits to be given one

	Root     string        `json:"-"`
	Liveness proc.Liveness `json:"-"`
}

// Identity is the process that the registration names.
func (r *Registration) Identity() fleet.ProcessID {
	return proc.Registered(fleet.ProcessID{PID: r.PID, Start: r.ProcStart, Domain: r.PIDDomain})
}

// Registry is the processes registered under all roots.
type Registry struct {
	Processes []Registration
	Kept      []string // the roots that have a sessions/ folder
}

// Registers reports whether a version is known to register itself, so that a session of it
// without a registration has exited.
func (v Version) Registers() bool { return v >= Release(2, 1, 120) }

// RegistersClear reports whether a version is known to register the session that a /clear begins.
func (v Version) RegistersClear() bool { return v >= Release(2, 1, 177) }

type registration struct {
	Registration
	stamp rawfile.Stamp
}

// RegistryReader remembers each registration, since one is unreadable while it is rewritten.
type RegistryReader struct{ known map[string]registration }

func (r *RegistryReader) Read(roots []string) Registry {
	var registry Registry
	current := map[string]registration{}
	for _, root := range roots {
		dir := RegistryDir(root)
		names, err := rawfile.List(dir)
		if err == nil {
			registry.Kept = append(registry.Kept, root)
		}
		for _, name := range names {
			if !strings.HasSuffix(name, ".json") {
				continue
			}
			path := filepath.Join(dir, name)
			entry := readRegistration(path, r.known[path])
			entry.Root, current[path] = root, entry
			if entry.SessionID != "" && !entry.runsNoSession() {
				registry.Processes = append(registry.Processes, entry.Registration)
			}
		}
	}
	r.known = current
	return registry
}

func readRegistration(path string, entry registration) registration {
	stamp, err := rawfile.StatAt(rawfile.Anywhere, path)
	if err != nil {
		return registration{}
	}
	for tries := 3; tries > 0 && (!entry.stamp.Settled || !stamp.Same(entry.stamp)); tries-- {
		var fresh Registration
		// A field of another type fails the decoding, but leaves the other fields set.
		if data, err := descriptors.ReadFile(path); err == nil {
			_ = json.Unmarshal(data, &fresh)
		}
		if fresh.SessionID != "" {
			fresh.StartedAt = jsontext.PlausibleMilli(fresh.StartedAt)
			entry = registration{fresh, stamp}
		}
		if entry.SessionID != "" || stamp.Settled {
			break
		}
		time.Sleep(2 * time.Millisecond)
	}
	if entry.SessionID != "" && entry.Liveness != proc.Gone {
		entry.Liveness = proc.Check(entry.Identity(), time.UnixMilli(entry.StartedAt))
	}
	return entry
}

// ReadRegistration reads that of one process, for the hook. It is zero if there is none.
func ReadRegistration(root string, pid int) (registered Registration) {
	readRewritten(registrationPath(root, pid), &registered)
	return registered
}

func registrationPath(root string, pid int) string {
	return filepath.Join(RegistryDir(root), strconv.Itoa(pid)+".json")
}

// Prompting is when a running Claude Code was last given a prompt, in Unix milliseconds, or 0.
type Prompting struct {
	Recorded    bool // this version says when a person types
	TypedAt     int64
	ScheduledAt int64
}

// ReadPrompting reads a process's registration, for the hook, which is not told who wrote a prompt.
func ReadPrompting(root string, pid int) Prompting {
	var registered struct {
		Version    string `json:"version"`
		Entrypoint string `json:"entrypoint"`
		PromptedAt int64  `json:"promptedAt"`
		CronRuns   []struct {
			RanAt int64 `json:"ranAt"`
		} `json:"cronRuns"`
	}
	readRewritten(registrationPath(root, pid), &registered)
	prompting := Prompting{TypedAt: registered.PromptedAt}
	prompting.Recorded = registered.Entrypoint == "cli" && ParseVersion(registered.Version) >= Release(2, 1, 358)
	for _, run := range registered.CronRuns {
		prompting.ScheduledAt = max(prompting.ScheduledAt, run.RanAt)
	}
	return prompting
}
