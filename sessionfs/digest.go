package sessionfs

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// digester folds the records of one file into its Transcript.
type digester struct {
	file *File
	*Transcript
	shared map[*Thread]int // how many of a thread's responses an earlier File still shows

	line    extent // the one being read
	untimed extent // a long result whose time was skimmed over, if no timed record has come since
}

func newDigester(file *File, earlier *Transcript) *digester {
	g := &digester{file: file, Transcript: &Transcript{}}
	if earlier != nil {
		g.Transcript = earlier.clone()
		g.shared = map[*Thread]int{&g.Thread: len(g.Responses)}
		for _, thread := range g.InlineThreads() {
			g.shared[thread] = len(thread.Responses)
		}
	} else if file.Kind == MainFile {
		g.Session = &SessionFacts{}
	}
	return g
}

// addLines folds in the whole lines that the file has not read yet.
func (g *digester) addLines(data io.ReaderAt, size int64) error {
	decoder := decoders.Get().(*lineDecoder)
	defer decoders.Put(decoder)
	defer decoder.forget()
	add := g.add
	err := g.file.Read.readLines(data, size, func(line []byte, start int64) error {
		g.line = extent{start, start + int64(len(line)) + 1}
		if line == nil {
			g.file.Fault = fmt.Sprintf("a line longer than %d MB was skipped", maxLine>>20)
		}
		if line == nil || decoder.decode(line, g, add) {
			g.file.DamagedLines++
		}
		return nil
	})
	if err != nil || g.untimed == (extent{}) {
		return err
	}
	return eachRecord(data, g.untimed.start, g.untimed.end, nil, func(r *record, _, _ int64) error {
		g.AnsweredAt = r.timestamp.milli()
		return nil
	})
}

func (g *digester) add(r *record) {
	at := r.timestamp.milli()
	g.noteOrigin(r)
	g.Born = cmp.Or(g.Born, at)
	switch g.file.Kind {
	case JournalFile:
		g.addJournalEntry(r)
		return
	case ModelCallsFile:
		g.addModelCall(r, at)
		return
	}

	thread := g.threadOf(r)
	if thread == nil {
		return
	}
	if at != 0 {
		thread.First, thread.Last = cmp.Or(thread.First, at), max(thread.Last, at)
		thread.AnsweredAt, g.untimed = 0, extent{}
	} else if r.long && r.kind.is("user") {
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
		if r.operation.is("enqueue") {
			g.addNotification(r.content, at, false)
		}
	}
	if g.Session != nil {
		g.addSessionFact(r)
	}
}

func (g *digester) noteOrigin(r *record) {
	if g.Cwd == "" && r.cwd != nil {
		g.Cwd = r.cwd.text(promptLimit)
	}
	if r.version != nil && !r.version.is(g.Version) {
		g.Version = r.version.text(labelLimit)
	}
	if g.file.SessionID == "" {
		g.file.SessionID = r.sessionID.text(labelLimit)
	}
}

// isAgent reports whether thread is an agent's rather than a session's own.
func (g *digester) isAgent(thread *Thread) bool {
	return g.file.Kind == AgentFile || thread != &g.Thread
}

// threadOf returns the thread that a record belongs to. An inline agent has no id, so its
// records are chained by their parents. Only a message can begin one: another stray record gives nil.
func (g *digester) threadOf(r *record) *Thread {
	if !r.sidechain || g.file.Kind != MainFile {
		return &g.Thread
	}
	facts, link, own := g.Session, r.parentUUID, r.uuid
	if len(r.agentID) > 0 {
		link, own = r.agentID, r.agentID
	}
	index, known := facts.InlineOf[xxhash.Sum64(link)]
	if !known || len(link) == 0 {
		if !r.kind.is("user") && !r.kind.is("assistant") {
			return nil
		}
		index = len(facts.Inline)
		facts.Inline = append(facts.Inline, &Thread{InlineID: inlineID(r)})
	}
	if facts.InlineOf == nil {
		facts.InlineOf = map[uint64]int{}
	}
	facts.InlineOf[xxhash.Sum64(own)] = index
	return facts.Inline[index]
}

func inlineID(first *record) string {
	if len(first.agentID) > 0 {
		return first.agentID.text(labelLimit)
	}
	id := strings.ReplaceAll(first.uuid.text(labelLimit), "-", "")
	return "i" + id[:min(len(id), 16)]
}

func (g *digester) addSessionFact(r *record) {
	facts := g.Session
	switch string(r.kind) {
	case "custom-title":
		facts.CustomTitle = r.title.line(labelLimit)
	case "ai-title":
		facts.AITitle = r.title.line(labelLimit)
	case "cost-state":
		facts.HasCost, facts.CostUSD, facts.Closed = true, r.costUSD, true
	case "relocated":
		g.Cwd = cmp.Or(r.movedTo.text(promptLimit), g.Cwd)
	case "user", "assistant":
		facts.Closed = false
		facts.Cleared = facts.Cleared || len(g.Responses) == 0 && len(r.blocks) > 0 && r.blocks[0].text.hasPrefix("<command-name>/clear")
		if facts.TeammateName == "" {
			facts.TeammateName = r.teammate.line(labelLimit)
		}
	case "attachment":
		switch a := &r.attachment; string(a.kind) {
		case "ultra_effort_enter", "ultra_effort_exit":
			facts.Ultracode = a.kind.is("ultra_effort_enter")
		case "budget_usd":
			facts.BudgetUSD, facts.BudgetUsed, facts.BudgetAt = a.total, a.used, r.timestamp.milli()
		}
	}
}

func (g *digester) addAttachment(thread *Thread, r *record, at int64) {
	switch a := &r.attachment; string(a.kind) {
	case "hook_stopped_continuation":
		g.enter(thread, HookStopped, at)
	case "queued_command":
		g.addNotification(a.prompt, at, true)
	case "task_status":
		if outcome := outcomeOf(a.status); outcome != 0 {
			g.Ends = append(g.Ends, End{ID: a.taskID.text(labelLimit), At: at, Outcome: outcome, Late: true})
		}
	}
}
