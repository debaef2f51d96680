// Package worker runs one `claude -p` and says how it ended.
package worker

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"fleettop/fleet/sweep/spec"
)

// opening starts every first prompt. It lets workers share a prompt cache, and keeps a prompt
// that starts with a slash from being taken as a command.
const opening = "You are one worker of many in an unattended sweep: nobody can answer a question, " +
	"so do the task below and end with its result.\n\n"

// shortSystemPrompt replaces Claude Code's own, which is half of a request and mostly about editing.
const shortSystemPrompt = "You examine a project with the tools given and report what you find. " +
	"Be exact and brief, check rather than guess, and say so when you could not do the task. The project is in "

// Request is one run of a worker.
type Request struct {
	spec.Worker
	Sweep     string // its id; empty for a worker that no runner has started
	Claude    string
	Root      string
	Dir       string
	SessionID string
	Title     string // of the session; every first prompt starts alike
	Resume    bool
	Message   string
	Verbatim  bool // Claude Code must not attach the files that Message mentions
	Depth     int
	BudgetUSD float64 // 0 for none, as for MaxTurns
	MaxTurns  int
	Confinement

	// Started is called before the worker gets its message, and can still call it off.
	Started func(pid int) error
	// Throttled is called each time that the API asks it to slow down.
	Throttled func()
}

// NewSessionID returns a random UUID.
func NewSessionID() string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // it cannot fail
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// Args returns Claude Code's arguments. Each value is joined to its flag, so that none can be
// taken for another flag.
func (r Request) Args() []string {
	args := []string{
		"-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose",
		"--permission-mode", "dontAsk", "--strict-mcp-config", "--exclude-dynamic-system-prompt-sections",
		"--tools=" + strings.Join(r.Grant.Builtin, ","),
	}
	add := func(flag, value string) {
		if value != "" {
			args = append(args, "--"+flag+"="+value)
		}
	}
	if r.Resume {
		add("resume", r.SessionID)
	} else {
		add("session-id", r.SessionID)
		add("name", r.Title)
	}
	add("model", r.Model)
	for _, rule := range slices.Concat(r.Grant.Allow, r.Grant.MCP) {
		add("allowedTools", rule)
	}
	for _, rule := range r.Grant.Deny {
		add("disallowedTools", rule)
	}
	add("mcp-config", r.MCPConfig)
	add("json-schema", r.Schema)
	add("settings", r.settings())
	if r.Sandbox != nil {
		add("managed-settings", r.Sandbox.policy())
	}
	if !r.InWorktree {
		add("system-prompt", shortSystemPrompt+r.Dir)
	}
	if r.BudgetUSD > 0 {
		add("max-budget-usd", strconv.FormatFloat(r.BudgetUSD, 'f', -1, 64))
	}
	if r.MaxTurns > 0 {
		add("max-turns", strconv.Itoa(r.MaxTurns))
	}
	return args
}

// Input returns the line that carries the message.
func (r Request) Input() []byte {
	var line struct {
		Type    string `json:"type"`
		Message struct {
			Role    string          `json:"role"`
			Content json.RawMessage `json:"content"`
		} `json:"message"`
	}
	line.Type = "user"
	line.Message.Role = "user"
	line.Message.Content = quote(r.Message)
	if r.Verbatim { // only the last block is searched for mentions
		line.Message.Content = fmt.Appendf(nil, `[{"type":"text","text":%s},{"type":"text","text":"That is all."}]`,
			line.Message.Content)
	}
	text, _ := json.Marshal(line) // strings always encode
	return append(text, '\n')
}

var outwardMention = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`@"?[~/]|@("[^"]*|\S*)\.\.`) })

// MentionsOutside reports whether a text has an @ before a path that may leave the worker's
// folder. Claude Code would attach that file, whatever the worker's tools and permissions.
func MentionsOutside(text string) bool { return outwardMention().MatchString(text) }

// HasMention reports whether a text could make Claude Code attach a file that is outside the
// worker's folder, if only through a link in it.
func HasMention(text string) bool {
	startsMention := func(word string) bool { return len(word) > 1 && word[0] == '@' }
	return MentionsOutside(text) || slices.ContainsFunc(strings.Fields(text), startsMention)
}

// Brief returns the first message of a session that has a task.
func Brief(task string) string { return opening + task }
