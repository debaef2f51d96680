package claude

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"fleettop/internal/jsontext"
	"fleettop/internal/rawfile"
	"fleettop/sessionfs/digest"
)

// digester folds the records of one file into its Transcript.
type digester struct {
	file *digest.File
	*digest.Transcript
	shared map[*digest.Thread]int // how many of a thread's responses an earlier File still shows

	recentFrom int64           // calls from then on can still be part of a loop
	reply      jsontext.String // the main thread's latest, if it was in these lines
	text       []byte          // of the line being read

	line    extent // the one being read
	untimed extent // a long result whose time was skimmed over, if no timed record has come since
}

func newDigester(file *digest.File, earlier *digest.Transcript) *digester {
	g := &digester{file: file, Transcript: &digest.Transcript{}, recentFrom: time.Now().Add(-loopWindow).UnixMilli()}
	if earlier != nil {
		g.Transcript = earlier.Clone()
		g.shared = map[*digest.Thread]int{&g.Thread: len(g.Responses)}
		for _, thread := range g.InlineThreads() {
			g.shared[thread] = len(thread.Responses)
		}
	} else if file.Kind == digest.MainFile {
		g.Session = &digest.SessionFacts{}
	}
	return g
}

// addLines folds in the whole lines that the file has not read yet.
func (g *digester) addLines(data io.ReaderAt, size int64) error {
	decoder := decoders.Get().(*lineDecoder)
	defer decoders.Put(decoder)
	defer decoder.forget()
	add := g.add
	err := g.file.Progress.ReadLines(data, size, func(line []byte, start int64) error {
		g.text = line
		g.line = extent{start, start + int64(len(line)) + 1}
		if line == nil {
			g.file.Fault = fmt.Sprintf("a line longer than %d MB was skipped", rawfile.MaxLine>>20)
		}
		if line == nil || decoder.decode(line, g, add) {
			g.file.DamagedLines++
		}
		return nil
	})
	if g.reply != nil {
		g.Session.LastReply = endsOf(g.reply.Text(longestReply))
	}
	if err != nil || g.untimed == (extent{}) {
		return err
	}
	return eachRecord(data, g.untimed.start, g.untimed.end, nil, func(r *record, _, _ int64) error {
		g.AnsweredAt = r.timestamp.Milli()
		return nil
	})
}

func (g *digester) add(r *record) {
	at := r.timestamp.Milli()
	g.noteOrigin(r)
	g.Born = cmp.Or(g.Born, at)
	switch g.file.Kind {
	case digest.JournalFile:
		g.addJournalEntry(r)
		return
	case digest.ModelCallsFile:
		g.addModelCall(r, at)
		return
	}

	thread := g.threadOf(r)
	if thread == nil {
		return
	}
	if at != 0 {
		thread.First = cmp.Or(thread.First, at)
		thread.Last = max(thread.Last, at)
		thread.AnsweredAt = 0
		g.untimed = extent{}
	} else if r.long && r.kind.Is("user") {
		g.untimed = g.line
	}
	switch string(r.kind) {
	case "assistant":
		g.addReply(thread, r, at)
	case "user":
		g.addUser(thread, r, at)
	case "attachment":
		g.addAttachment(thread, r, at)
	case "queue-operation":
		if r.operation.Is("enqueue") {
			g.addNotification(r.content, at, false)
		}
	}
	if g.Session != nil {
		g.addSessionFact(r)
	}
}

func (g *digester) noteOrigin(r *record) {
	if g.Cwd == "" && r.cwd != nil {
		g.Cwd = r.cwd.Text(jsontext.PromptLimit)
	}
	if r.version != nil && !r.version.Is(g.Version) {
		g.Version = r.version.Text(jsontext.LabelLimit)
	}
	if g.file.SessionID == "" {
		g.file.SessionID = r.sessionID.Text(jsontext.LabelLimit)
	}
}

// isAgent reports whether thread is an agent's rather than a session's own.
func (g *digester) isAgent(thread *digest.Thread) bool {
	return g.file.Kind == digest.AgentFile || thread != &g.Thread
}

// threadOf returns the thread that a record belongs to. An inline agent has no id, so its
// records are chained by their parents. Only a message can begin one: another stray record gives nil.
func (g *digester) threadOf(r *record) *digest.Thread {
	if !r.sidechain || g.file.Kind != digest.MainFile {
		return &g.Thread
	}
	facts := g.Session
	link := r.parentUUID
	own := r.uuid
	if len(r.agentID) > 0 {
		link = r.agentID
		own = r.agentID
	}
	index, known := facts.InlineOf[xxhash.Sum64(link)]
	if !known || len(link) == 0 {
		if !r.kind.Is("user") && !r.kind.Is("assistant") {
			return nil
		}
		index = len(facts.Inline)
		facts.Inline = append(facts.Inline, &digest.Thread{InlineID: inlineID(r)})
	}
	if facts.InlineOf == nil {
		facts.InlineOf = map[uint64]int{}
	}
	facts.InlineOf[xxhash.Sum64(own)] = index
	return facts.Inline[index]
}

func inlineID(first *record) string {
	if len(first.agentID) > 0 {
		return first.agentID.Text(jsontext.LabelLimit)
	}
	id := strings.ReplaceAll(first.uuid.Text(jsontext.LabelLimit), "-", "")
	return "i" + id[:min(len(id), 16)]
}

func (g *digester) addSessionFact(r *record) {
	facts := g.Session
	switch string(r.kind) {
	case "custom-title":
		facts.CustomTitle = r.title.Line(jsontext.LabelLimit)
	case "ai-title":
		facts.AITitle = r.title.Line(jsontext.LabelLimit)
	case "cost-state":
		if facts.Closed { // it is often written twice
			facts.Totals = facts.Totals[:len(facts.Totals)-1]
		}
		facts.Totals = append(facts.Totals, digest.Total{USD: r.costUSD, Tokens: r.costTokens, At: g.Last})
		facts.Closed = true
	case "relocated":
		g.Cwd = cmp.Or(r.movedTo.Text(jsontext.PromptLimit), g.Cwd)
	case "user", "assistant":
		if facts.Closed {
			facts.Totals[len(facts.Totals)-1].Until = g.Last
		}
		facts.Closed = false
		facts.Cleared = facts.Cleared ||
			len(g.Responses) == 0 && len(r.blocks) > 0 && r.blocks[0].text.HasPrefix("<command-name>/clear")
		if facts.TeammateName == "" {
			facts.TeammateName = r.teammate.Line(jsontext.LabelLimit)
		}
	case "attachment":
		switch a := &r.attachment; string(a.kind) {
		case "ultra_effort_enter", "ultra_effort_exit":
			facts.Ultracode = a.kind.Is("ultra_effort_enter")
		case "budget_usd":
			facts.BudgetUSD = a.total
			facts.BudgetUsed = a.used
			facts.BudgetAt = r.timestamp.Milli()
		}
	}
}

func (g *digester) addAttachment(thread *digest.Thread, r *record, at int64) {
	switch a := &r.attachment; string(a.kind) {
	case "hook_stopped_continuation":
		g.enter(thread, digest.HookStopped, at)
	case "queued_command":
		thread.HeardAt = max(thread.HeardAt, at)
		g.addNotification(a.prompt, at, true)
	case "task_status":
		if outcome := outcomeOf(a.status); outcome != 0 {
			g.Ends = append(g.Ends,
				digest.End{ID: a.taskID.Text(jsontext.LabelLimit), At: at, Outcome: outcome, Late: true})
		}
	}
}

// longestReply bounds what is looked at of a reply.
const longestReply = 1 << 20

// endsOf keeps the start of a reply, which says what was done, and its end, which says what is asked.
func endsOf(reply string) string {
	const head, tail = 250, 450
	if reply = strings.TrimSpace(reply); len(reply) <= head+tail {
		return strings.Clone(reply)
	}
	return strings.ToValidUTF8(reply[:head]+" … "+reply[len(reply)-tail:], "")
}
