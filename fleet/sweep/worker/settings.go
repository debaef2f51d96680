package worker

import (
	"encoding/json"
	"strconv"
	"strings"

	"fleettop/internal/settingsfile"
)

// Confinement is what holds a worker to its plan.
type Confinement struct {
	InWorktree  bool
	Outside     []string // each spelling of a path beyond its folder that it may read
	Fence       string   // the shell command that judges its writes and commands
	FencesReads bool     // and its reads, since the user's settings would let those go further
	Sandbox     *Sandbox // nil for none
}

// Sandbox is what a worker's commands may reach beyond its folder, and what they may not within that.
type Sandbox struct {
	AllowWrite []string
	DenyWrite  []string
	Domains    []string
}

type sandboxSettings struct {
	Enabled           bool `json:"enabled"`
	Unsandboxed       bool `json:"allowUnsandboxedCommands"`
	FailIfUnavailable bool `json:"failIfUnavailable"`
	AutoAllow         bool `json:"autoAllowBashIfSandboxed"`
	OwnExceptionsOnly bool `json:"allowManagedExcludedCommandsOnly,omitempty"`
	Filesystem        struct {
		AllowWrite []string `json:"allowWrite,omitempty"`
		DenyWrite  []string `json:"denyWrite,omitempty"`
	} `json:"filesystem,omitzero"`
	Network struct {
		Domains        []string `json:"allowedDomains,omitempty"`
		OwnDomainsOnly bool     `json:"allowManagedDomainsOnly,omitempty"`
	} `json:"network,omitzero"`
}

func (s *Sandbox) base() *sandboxSettings {
	settings := &sandboxSettings{Enabled: true, FailIfUnavailable: true}
	settings.Network.Domains = s.Domains
	return settings
}

// policy returns the managed settings that make Claude Code ignore the user's own exceptions to the sandbox.
func (s *Sandbox) policy() string {
	settings := s.base()
	settings.OwnExceptionsOnly = true
	settings.Network.OwnDomainsOnly = true
	text, _ := json.Marshal(struct { // strings always encode
		Sandbox *sandboxSettings `json:"sandbox"`
	}{settings})
	return string(text)
}

// settings returns the layer of settings that outranks the user's and the project's.
func (r Request) settings() string {
	var settings struct {
		Inbound string `json:"crossSessionInbound"`
		Env     struct {
			Depth       string `json:"CLAUDE_CODE_MAX_SUBAGENT_SPAWN_DEPTH,omitempty"`
			WaitCeiling string `json:"CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS"`
		} `json:"env"`
		Hooks struct {
			PreToolUse   []settingsfile.HookGroup
			SessionStart []settingsfile.HookGroup
		} `json:"hooks,omitzero"`
		Permissions struct {
			Allow []string `json:"allow"`
		} `json:"permissions,omitzero"`
		Sandbox *sandboxSettings `json:"sandbox,omitempty"`
	}
	settings.Inbound = "refuse"    // or its reply to another session would become its result
	settings.Env.WaitCeiling = "0" // or it would end its agents after 10 minutes, and report success
	if r.Depth > 0 {
		settings.Env.Depth = strconv.Itoa(r.Depth)
	}
	for _, path := range r.Outside {
		path = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`).Replace(path)
		settings.Permissions.Allow = append(settings.Permissions.Allow, "Read(/"+path+")", "Read(/"+path+"/**)")
	}
	if r.Sandbox != nil {
		settings.Sandbox = r.Sandbox.base()
		settings.Sandbox.Filesystem.AllowWrite = r.Sandbox.AllowWrite
		settings.Sandbox.Filesystem.DenyWrite = r.Sandbox.DenyWrite
	}
	if r.Fence != "" {
		tools := changingTools
		if r.FencesReads {
			tools += "|" + readingTools
		}
		// Status 2 refuses the call, so a fence that cannot run refuses everything.
		settings.Hooks.PreToolUse = hookOf(tools, r.Fence+" || exit 2")
		// This one shows in the worker's output that hooks are on.
		settings.Hooks.SessionStart = hookOf("", "echo "+hookProof+" >&2")
	}
	text, _ := json.Marshal(settings) // strings always encode
	return string(text)
}

func hookOf(matcher, command string) []settingsfile.HookGroup {
	return []settingsfile.HookGroup{
		{Matcher: matcher, Hooks: []settingsfile.HookCommand{{Type: "command", Command: command}}},
	}
}
