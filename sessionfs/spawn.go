package sessionfs

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
	"github.com/go-faster/jx"
)

// Spawn is a call that asks for an agent or a workflow run, with its result if that has come.
type Spawn struct {
	CallID      uint64
	ResponseKey uint64
	At          int64
	PromptHash  uint64
	Description string
	Type        string

	ResultAt   int64
	Error      string
	AgentID    string
	Run        *RunIDs // set if it started a workflow run
	Limit      int32   // the number in the refusal
	Refusal    Refusal
	Outcome    Outcome
	Background bool
}

// RunIDs are the names of a workflow run: its own, and that of the task that Claude Code stops.
type RunIDs struct{ Run, Task string }

// Refusal names the cap by which Claude Code refused a spawn.
type Refusal uint8

// The refusals.
const (
	RefusedConcurrency Refusal = iota + 1
	RefusedPerSession
	RefusedDepth
)

// IsSpawnTool reports whether a call of the tool starts an agent or a workflow run.
func IsSpawnTool(name string) bool { return name == "Agent" || name == "Task" || name == "Workflow" }

func spawnOf(call *block) (Spawn, bool) {
	if !IsSpawnTool(string(call.name)) {
		return Spawn{}, false
	}
	spawn := Spawn{Background: call.name.is("Workflow")}
	_ = fieldsOf(call.input, func(d *jx.Decoder, key []byte) error {
		switch string(key) {
		case "description":
			return readString(d, &spawn.Description)
		case "subagent_type":
			return readString(d, &spawn.Type)
		case "run_in_background":
			return readBool(d, &spawn.Background)
		case "prompt":
			var prompt literal
			err := prompt.read(d)
			spawn.PromptHash = xxhash.Sum64(prompt)
			return err
		}
		return d.Skip()
	})
	return spawn, true
}

// settle records a spawn's result. Only a main thread's has a structured side.
func (s *Spawn) settle(r *record, result *block, at int64) {
	var first, last literal
	for _, part := range result.resultBlocks() {
		last = part.text
		if first == nil {
			first = part.text
		}
	}
	s.ResultAt = at
	s.AgentID = r.result.agentID.text(labelLimit)
	if s.AgentID == "" {
		s.AgentID = agentIDIn(last)
	}
	if len(r.result.runID) > 0 {
		s.Run = &RunIDs{r.result.runID.text(labelLimit), r.result.taskID.text(labelLimit)}
	}
	s.Description = cmp.Or(r.result.workflowName.line(labelLimit), s.Description)
	switch {
	case result.isError:
		s.settleError(first[:min(len(first), errorLimit+utf8.UTFMax)])
	case r.result.status.is("async_launched"), r.result.status.is("teammate_spawned"),
		first.hasPrefix("Async agent launched"), first.hasPrefix("Spawned successfully"):
		s.Background = true
	case !s.Background, r.result.status.is("completed"): // old versions ran in the foreground whatever was asked
		s.Outcome = Completed
	}
}

func (s *Spawn) settleError(text literal) {
	for refusal, phrase := range [...]string{
		RefusedConcurrency: "Concurrent subagent limit reached",
		RefusedPerSession:  "Subagent spawn limit reached",
		RefusedDepth:       "Subagent nesting limit reached",
	} {
		if _, after, found := bytes.Cut(text, []byte(phrase)); found && phrase != "" {
			s.Refusal, s.Limit = Refusal(refusal), limitIn(literal(after).text(labelLimit/2))
			return
		}
	}
	switch {
	case text.hasPrefix("[Tool call interrupted: the session ended"):
		s.Outcome = Abandoned
	case text.hasPrefix(interruptedPrefix), text.hasPrefix("The user doesn't want to"):
		s.Outcome = Killed
	default:
		s.Outcome, s.Error = Failed, text.text(errorLimit)
	}
}

// limitIn returns the cap named in a refusal: the M of "N of M", or else its first number.
func limitIn(text string) int32 {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i, word := range words {
		limit, err := strconv.ParseInt(word, 10, 32)
		if err != nil {
			continue
		}
		if i+2 < len(words) && words[i+1] == "of" {
			if whole, err := strconv.ParseInt(words[i+2], 10, 32); err == nil {
				return int32(whole)
			}
		}
		return int32(limit)
	}
	return 0
}

// agentIDIn finds the id with which Claude Code signs off a spawn's result.
func agentIDIn(text literal) string {
	const label = "agentId: "
	text = text[max(0, len(text)-errorLimit/2):]
	at := bytes.LastIndex(text, []byte(label))
	if at < 0 {
		return ""
	}
	id := text[at+len(label):]
	if end := bytes.IndexAny(id, ` \(`); end >= 0 {
		id = id[:end]
	}
	return id.text(labelLimit)
}

// mainArgument returns the argument that says most about a tool call.
func mainArgument(input jx.Raw) literal {
	d := jx.GetDecoder()
	defer jx.PutDecoder(d)
	d.ResetBytes(input)
	var best literal
	for fields, err := d.ObjIter(); err == nil && fields.Next(); {
		switch string(fields.Key()) {
		case "command", "file_path", "notebook_path", "pattern", "url", "query", "skill", "to", "task_id":
			_ = best.read(d)
			return best
		}
		if best == nil {
			err = best.read(d)
		} else {
			err = d.Skip()
		}
	}
	return best
}
