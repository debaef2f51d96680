package fleet

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// NeedKind is what an item of the inbox wants of the user.
type NeedKind string

// The kinds of need, most urgent first.
const (
	NeedPermission NeedKind = "permission"
	NeedQuestion   NeedKind = "question"
	NeedFailed     NeedKind = "failed"
	NeedFinished   NeedKind = "finished"
)

// Need is one thing that waits for the user. Its text is raw.
type Need struct {
	ID      string // names this request or this turn's end, and never another
	Topic   string // is the same for one event, however it is learnt of
	Kind    NeedKind
	AgentID string // empty on a main thread
	Since   time.Time
	Text    string  // the words that matter
	Prompt  *Prompt // set while a tool call waits for it
	Seen    bool
}

// Blocks reports whether work stands still until the need is answered.
func (n *Need) Blocks() bool { return n.Prompt != nil }

// Prompt is a tool call that waits for the user's permission or answer.
type Prompt struct {
	Thread    string     `json:"id"` // the agent, or the session for a main thread
	Tool      string     `json:"tool"`
	At        time.Time  `json:"at"`
	Summary   string     `json:"summary,omitempty"` // its main argument
	Body      string     `json:"body,omitempty"`    // all of the call; empty unless it is Open
	Questions []Question `json:"questions,omitempty"`
	// Request is set while the hook waits for fleettop's answer.
	Request string `json:"request,omitempty"`
	Hidden  bool   `json:"hidden,omitempty"` // Claude Code shows nothing of it meanwhile
}

// Open reports whether an answer can reach the call.
func (p *Prompt) Open() bool { return p.Request != "" }

// Question is one that an agent asks with options.
type Question struct {
	Text     string   `json:"question"`
	Multiple bool     `json:"multiSelect"`
	Options  []Option `json:"options"`
}

// Option is one answer that a Question offers.
type Option struct {
	Label       string `json:"label"`
	Description string `json:"description"`
}

// NeedID makes a short id from all that tells one need from another.
func NeedID(topic string) string {
	sum := sha256.Sum256([]byte(topic))
	return "i" + hex.EncodeToString(sum[:4])
}

// InboxItem is a need, with the session, the agent or the sweep that has it.
type InboxItem struct {
	Need
	Node Node
}

// Project is the name of the item's folder.
func (i InboxItem) Project() string { return i.Node.Project() }

// WhyClosed says why no answer can reach the item's prompt. It is empty if one can, or if there is no prompt.
func (i InboxItem) WhyClosed() string {
	switch session := i.Node.Session; {
	case !i.Blocks() || i.Prompt.Open():
		return ""
	case i.Prompt.Tool == "":
		return "that is a dialog of Claude Code's own"
	case session.Unreachable != "":
		return session.Unreachable
	case session.Route == RouteNone:
		return "the hook is not installed; with it, the next prompt can be answered here"
	case i.AgentID != "":
		return "an agent's prompt waits in fleettop only while you are looking at it, " +
			"and Claude Code now shows this one"
	}
	return "it did not pass this prompt to the hook, or did so before fleettop could wait for it"
}

// sweepsWait is how long the end of a sweep stays in the inbox.
const sweepsWait = 24 * time.Hour

// Needs lists all that waits for the user, seen or not: most urgent first, and then longest waiting.
func (s *Snapshot) Needs() (items []InboxItem) {
	for session := range s.Live() {
		items = append(items, session.InboxItems()...)
	}
	for _, sweep := range s.Sweeps {
		if need, ended := sweep.Outcome(); ended && s.At.Sub(need.Since) < sweepsWait {
			need.Seen = slices.Contains(s.Control.Seen, need.ID)
			items = append(items, InboxItem{need, Node{Sweep: sweep}})
		}
	}
	slices.SortStableFunc(items, func(a, b InboxItem) int {
		return cmp.Or(cmp.Compare(a.urgency(), b.urgency()), a.Since.Compare(b.Since))
	})
	return items
}

// Inbox is the Needs that have not been seen.
func (s *Snapshot) Inbox() []InboxItem {
	return slices.DeleteFunc(s.Needs(), func(item InboxItem) bool { return item.Seen })
}

// urgency is lower for what is more urgent.
func (n *Need) urgency() int {
	urgency := 2 * slices.Index([]NeedKind{NeedPermission, NeedQuestion, NeedFailed, NeedFinished}, n.Kind)
	if !n.Blocks() {
		urgency++
	}
	return urgency
}

// InboxItems gives the session's needs their nodes.
func (s *Session) InboxItems() (items []InboxItem) {
	for _, need := range s.Needs {
		node := Node{Session: s}
		if at := slices.IndexFunc(s.Agents, func(agent *Agent) bool { return agent.ID == need.AgentID }); at >= 0 {
			node.Agent = s.Agents[at]
		}
		items = append(items, InboxItem{need, node})
	}
	return items
}

// Outcome tells how a sweep's run ended, if it has and the user did not stop it.
func (s *Sweep) Outcome() (need Need, ended bool) {
	if s.Live() || s.Status == SweepStopped && s.Reason == "" || s.Status == SweepPaused && !s.Piloted {
		return Need{}, false
	}
	need = Need{Topic: fmt.Sprint(s.ID, " ", s.Ended.UnixMilli()), Kind: NeedFinished, Since: s.Ended}
	need.ID = NeedID(need.Topic)
	need.Text = fmt.Sprintf("%d of %d done, %d failed", s.Done(), len(s.Items), s.Failed)
	switch {
	case s.Piloted:
		need.Text = "its pilot awaits your review: " + need.Text
	case s.Status != SweepCompleted:
		need.Kind = NeedFailed
		need.Text = Node{Sweep: s}.Status() + " with " + need.Text + ". " + s.Reason
	case s.Failed > 0:
		need.Kind = NeedFailed
	}
	return need, true
}

// FindNeed returns the item with an id or, for the id or name of a node, the one need that it has.
func (s *Snapshot) FindNeed(id string) (InboxItem, error) {
	items := s.Needs()
	host, bare, located := s.CutHost(id)
	hasID := func(item InboxItem) bool {
		return strings.EqualFold(item.ID, bare) && (!located || item.Node.Origin().Host == host)
	}
	if at := slices.IndexFunc(items, hasID); at >= 0 {
		return items[at], nil
	}
	node, err := s.Find(ParseRef(id))
	if errors.Is(err, Ambiguous) {
		return InboxItem{}, err
	}
	items = slices.DeleteFunc(items, func(item InboxItem) bool {
		return item.Node.Ref() != node.Ref() && (!node.IsSession() || item.Node.Session != node.Session)
	})
	switch len(items) {
	case 0:
		const format = "nothing with the id %q waits for you; it may have been answered, " +
			"and `fleettop inbox` lists the rest"
		return InboxItem{}, NotFound.With(fmt.Sprintf(format, id))
	case 1:
		return items[0], nil
	}
	const format = "%s has %d items; name one as `fleettop inbox` lists it"
	return InboxItem{}, Ambiguous.With(fmt.Sprintf(format, node.Label(), len(items)))
}

// Gist is a reply on one line, without the marks of Markdown.
func Gist(reply string) string {
	var words []string
	for line := range strings.Lines(reply) {
		line = strings.ReplaceAll(strings.ReplaceAll(line, "**", ""), "`", "")
		words = append(words, strings.Fields(strings.TrimLeft(line, "# "))...)
	}
	return strings.Join(words, " ")
}
