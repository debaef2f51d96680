package claude

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"fleettop/fleet"
	"fleettop/internal/jsontext"
	"fleettop/sessionfs/digest"
)

// enter moves a thread to a phase, and opens or closes its span of work.
func (g *digester) enter(thread *digest.Thread, phase digest.Phase, at int64) {
	thread.Phase = phase
	thread.PhaseAt = at
	thread.Error = ""
	ended := phase >= digest.Replied
	if ended {
		thread.Turn = nil
	}
	if !g.isAgent(thread) {
		return
	}
	last := len(thread.Spans) - 1
	if last < 0 || !ended && thread.Spans[last].End != 0 {
		thread.Spans = append(thread.Spans, digest.Span{Start: at})
		last++
	}
	if ended {
		thread.Spans[last].End = at
		// A parent that ends its turn may only be waiting for its children.
		if len(thread.Spawns) == 0 {
			thread.Work = nil
		}
	}
}

func (g *digester) addReply(thread *digest.Thread, r *record, at int64) {
	key := g.addResponse(thread, r, at)
	thread.ActiveAt = max(thread.ActiveAt, at)
	var text jsontext.String
	for i := range r.blocks {
		switch b := &r.blocks[i]; string(b.kind) {
		case "tool_use":
			g.addCall(thread, b, key, at)
		case "text":
			text = b.text
		}
	}
	thread.Provisional = false
	if text != nil && !r.apiError && !g.isAgent(thread) && g.Session != nil {
		g.reply = append(g.reply[:0], text[:min(len(text), longestReply)]...)
		g.Session.RepliedAt = at
	}
	switch stop := string(r.stopReason); {
	case r.messageID.HasPrefix(pluginReplyPrefix) && text.HasPrefix(StopText):
		g.enter(thread, digest.HookStopped, at)
	case r.apiError:
		g.enter(thread, digest.APIError, at)
		thread.Error = text.Text(jsontext.ErrorLimit)
	case stop == "end_turn" || stop == "stop_sequence" || stop == "refusal":
		g.enter(thread, digest.Replied, at)
	case len(thread.Pending()) > 0:
		g.enter(thread, digest.InTool, at)
	case stop == "" && text != nil:
		g.enter(thread, digest.Spoke, at)
	default:
		g.enter(thread, digest.Thinking, at)
	}
}

// StopText begins the reason that fleettop's hook gives for a stop. Versions such as 2.1.219 keep no
// other trace of one than this, in the result of the call that was denied.
const StopText = "Stopped by fleettop."

// WrapUpText begins what an agent is told when it is to report and do no more.
const WrapUpText = "fleettop: wrap up now."

const interruptedPrefix = "[Request interrupted"

func (g *digester) addUser(thread *digest.Thread, r *record, at int64) {
	var prompt jsontext.String
	results, stopped := false, false
	for i := range r.blocks {
		switch b := &r.blocks[i]; {
		case b.kind.Is("tool_result"):
			g.addResult(thread, r, b, at)
			results = true
			stopped = stopped || b.isError &&
				bytes.Contains(b.content[:min(len(b.content), jsontext.LabelLimit)], []byte(StopText))
		case b.kind.Is("text") && (prompt == nil || len(ownWords(prompt)) == 0):
			prompt = b.text
		}
	}
	thread.OpenStale = true
	thread.HeardAt = cmp.Or(at, thread.Last)
	switch {
	case prompt.HasPrefix(interruptedPrefix):
		thread.OpenIndex = 0
		g.enter(thread, digest.Interrupted, at)
	case stopped && ParseVersion(g.Version) < Release(2, 1, 358):
		g.enter(thread, digest.HookStopped, at)
	case results:
		// The result of a call that was cut off can be written after the end that cut it.
		if len(thread.Pending()) == 0 && thread.Phase < digest.Replied {
			g.enter(thread, digest.Thinking, at)
		}
	case isOutput(prompt):
		if thread.Provisional {
			thread.Opening = ""
		}
		g.enter(thread, digest.Replied, at)
	default:
		g.addPrompt(thread, r, prompt, at)
	}
}

func (g *digester) addPrompt(thread *digest.Thread, r *record, prompt jsontext.String, at int64) {
	g.addNotification(prompt, at, true)
	thread.OpenIndex = 0
	thread.ActiveAt = max(thread.ActiveAt, at)
	// In 2.1.219 a quick first reply can be written before its prompt.
	if writtenLate := len(r.parentUUID) == 0 && at != 0 && at < thread.PhaseAt; !r.meta && !writtenLate {
		thread.Turn = nil
	}
	if len(thread.Pending()) == 0 {
		g.enter(thread, digest.Thinking, at)
	}
	if thread.Opening != "" && !thread.Provisional || r.meta || r.compactSummary {
		return
	}
	words := ownWords(prompt)
	noteOpening(thread, words)
	if g.isAgent(thread) {
		thread.PromptHash = xxhash.Sum64(prompt)
		thread.Work = &digest.Work{Written: words.Head(jsontext.PromptLimit)}
	}
}

// noteOpening names a thread by its first words.
func noteOpening(thread *digest.Thread, words jsontext.String) {
	command, isCommand := commandIn(words, jsontext.LabelLimit)
	switch {
	case words.HasPrefix("<task-notification>"), words.HasPrefix("<local-command-"), command == "/clear":
	case isCommand:
		thread.Opening = strings.Join(strings.Fields(command), " ")
		thread.Provisional = true
	case len(words) > 0:
		thread.Opening = strings.TrimSpace(words.Line(jsontext.LabelLimit))
		thread.Provisional = false
	}
}

// maxPending bounds the calls that wait for a result, in a file that has lost its results.
const maxPending = 4096

func (g *digester) addCall(thread *digest.Thread, b *block, responseKey uint64, at int64) {
	call := digest.Call{ID: xxhash.Sum64(b.id), At: at, Tool: countTool(thread, b.name)}
	var argument jsontext.String
	if spawn, ok := spawnOf(b); ok {
		spawn.CallID = call.ID
		spawn.ResponseKey = responseKey
		spawn.At = at
		thread.Spawns = append(thread.Spawns, spawn)
	} else {
		argument = mainArgument(b.input)
		call.Argument = argument.Head(jsontext.LabelLimit)
	}
	if thread.Turn == nil {
		thread.Turn = &digest.Turn{}
	}
	turn := thread.Turn
	turn.Last = call
	turn.Pending = append(turn.Pending[max(0, len(turn.Pending)-maxPending):], call)
	copy(turn.Recent[:], turn.Recent[1:])
	turn.Recent[digest.RecentCalls-1] = uint32(xxhash.Sum64(b.input) ^ xxhash.Sum64(b.name))
	if call.Tool == "Bash" { // whatever it is described as
		turn.Recent[digest.RecentCalls-1] = uint32(xxhash.Sum64(argument))
	}

	const maxLookups = 32
	if work := thread.Work; work != nil && (call.Tool == "WebSearch" || call.Tool == "WebFetch") {
		lookup := xxhash.Sum64String(strings.ToLower(call.Argument))
		if !slices.Contains(work.Lookups, lookup) {
			work.Lookups = append(slices.Clip(work.Lookups[max(0, len(work.Lookups)-maxLookups+1):]), lookup)
		}
	}
}

// countTool counts a call and returns the tool's name.
func countTool(thread *digest.Thread, name jsontext.String) string {
	for i := range thread.Tools {
		if tool := &thread.Tools[i]; name.Is(tool.Name) {
			tool.Calls++
			return tool.Name
		}
	}
	const maxTools = 1000
	tool := fleet.ToolCount{Name: name.Text(jsontext.LabelLimit), Calls: 1}
	if len(thread.Tools) < maxTools {
		thread.Tools = append(thread.Tools, tool)
	}
	return tool.Name
}

func (g *digester) addResult(thread *digest.Thread, r *record, b *block, at int64) {
	id := xxhash.Sum64(b.id)
	if i := slices.IndexFunc(thread.Pending(), func(c digest.Call) bool { return c.ID == id }); i >= 0 {
		call := thread.Pending()[i]
		thread.Turn.Pending = slices.Delete(thread.Turn.Pending, i, i+1)
		if !b.isError {
			thread.RanAt = max(thread.RanAt, call.At)
		}
		if call.At >= g.recentFrom {
			noteOutcome(thread.Turn, call, b.isError || b.content == nil && g.skimmedAFailure(), b.content)
		}
		if !digest.IsSpawnTool(call.Tool) {
			return
		}
	}
	for i := len(thread.Spawns) - 1; i >= max(0, len(thread.Spawns)-maxPending); i-- {
		if spawn := &thread.Spawns[i]; spawn.CallID == id {
			settleSpawn(spawn, r, b, at)
			return
		}
	}
	// The call was lost, or was left in the session before a /clear.
	if spawn := (digest.Spawn{CallID: id, At: at}); r.result.agentID != nil || b.isError {
		settleSpawn(&spawn, r, b, at)
		if spawn.AgentID != "" || spawn.Refusal != 0 {
			thread.Spawns = append(thread.Spawns, spawn)
		}
	}
}
