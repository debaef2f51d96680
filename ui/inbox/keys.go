package inbox

import (
	"cmp"
	"slices"

	tea "charm.land/bubbletea/v2"

	"fleettop/fleet"
	"fleettop/ui/kit"
)

var (
	keyAnswer = kit.Key{
		Name: "answer", Default: "enter", Acts: true, Help: "Answer: approve, pick an option, or type the next prompt",
	}
	keyApprove = kit.Key{Name: "approve", Default: "a", Acts: true, Help: "Approve the call, once"}
	keyDeny    = kit.Key{
		Name: "deny", Default: "d", Acts: true, Help: "Deny the call or decline the question, with a reason",
	}
	keyDismiss = kit.Key{Name: "dismiss", Default: "z", Acts: true, Help: "Take it out of the inbox"}
	keyOpen    = kit.Key{Name: "open-need", Default: "o right l", Help: "Open its transcript, or its sweep"}
	keyRecap   = kit.Key{Name: "recap", Default: "r", Help: "List all that happened while you were away"}
	keyOn      = kit.Key{Name: "read-on", Default: "J space", Help: "Scroll its text down"}
	keyBack    = kit.Key{Name: "read-back", Default: "K", Help: "Scroll its text up"}
)

// Keys lists the view's keys.
func Keys() kit.KeyGroup {
	keys := []kit.Key{keyAnswer, keyApprove, keyDeny, keyDismiss, keyOpen, keyRecap, keyOn, keyBack}
	return kit.KeyGroup{Title: "Inbox", Keys: keys}
}

// Bindings is part of kit.View.
func (v *View) Bindings(h kit.Host) []kit.Binding {
	item := v.item()
	none := cmp.Or(kit.If(item.ID == "", "Nothing waits for you."), kit.If(item.ID == v.gone, answeredElsewhere))
	closed := cmp.Or(none, whyClosed(h.Keys(), item))
	asksLeave := item.Blocks() && len(item.Prompt.Questions) == 0
	place := kit.InDetails
	if item.Node.Sweep != nil {
		place = kit.InSweeps
	}
	install := fleet.Action{Kind: fleet.ActInstallHooks, Hosts: []string{item.Node.Ref().Host}}
	open := func() { h.Go(place, item.Node.Ref()) }
	answer := keyAnswer.Runs(func() tea.Cmd { return v.answer(h, item) }).As("answer").Unless(closed)
	switch {
	case item.Node.Sweep != nil:
		answer = keyAnswer.Does(open)
	case item.Blocks() && item.Node.Session.Route == fleet.RouteNone && item.Node.Session.Unreachable == "":
		answer = keyAnswer.Runs(func() tea.Cmd { return kit.Act(h, install) }).
			As("install the hook").Unless(none)
	case asksLeave:
		answer.Hint = ""
	case !item.Blocks():
		answer.Hint = "reply"
	}
	return append([]kit.Binding{
		answer,
		keyApprove.Runs(answer.Run).As("approve").Unless(closed).Needs(asksLeave, "That asks for no permission."),
		keyDeny.Does(func() { v.deny(h, item) }).As("deny").Unless(closed).
			Needs(item.Blocks(), "That asks for no permission."),
		keyDismiss.Runs(func() tea.Cmd { return v.dismiss(h, item) }).As("dismiss").Unless(none).
			Needs(!item.Blocks(), "It waits for an answer, so it stays here."),
		keyOpen.Does(open).As("open").Needs(item.ID != "", none),
		keyRecap.Does(func() { h.Open(recapDialog(v.recap)) }).As(kit.If(len(v.recap.Events) > 0, "recap")),
		keyOn.Does(func() { v.pane.Move(v.pane.Page()) }).As(kit.If(item.ID != "" && !v.pane.Read(), "read on")),
		keyBack.Does(func() { v.pane.Move(-v.pane.Page()) }),
	}, kit.Moves(v)...)
}

const answeredElsewhere = "That no longer waits: it was answered in Claude Code, or its thread has ended."

// whyClosed says why a prompt cannot be answered here, and how to get to it.
func whyClosed(keys kit.KeyMap, item fleet.InboxItem) string {
	why := item.WhyClosed()
	if why == "" {
		return ""
	}
	way := "Its terminal is in " + fleet.OnHost(item.Node.Session.Host, item.Node.Session.Cwd) + "."
	if item.Node.Session.InTmux() {
		way = keys.Label(kit.KeyJump) + " jumps to its pane."
	}
	return "Answer this in Claude Code: " + why + ". " + way
}

func (v *View) answer(h kit.Host, item fleet.InboxItem) tea.Cmd {
	switch {
	case !item.Blocks():
		h.Open(&kit.Compose{
			Title: "Next prompt for " + item.Node.Name(), About: item.Text, Action: fleet.ActAnswer.For(item.ID),
			Sent: func() { v.letGo(item) },
		})
	case len(item.Prompt.Questions) > 0:
		h.Open(&picker{questions: item.Prompt.Questions, send: func(answers []string) tea.Cmd {
			return v.act(h, item, kit.Request{Action: fleet.ActAnswer.For(item.ID, answers...)})
		}})
	default:
		return v.act(h, item, kit.Request{Action: fleet.ActApprove.For(item.ID), Yes: "approve", Width: 160})
	}
	return nil
}

func (v *View) deny(h kit.Host, item fleet.InboxItem) {
	h.Open(&kit.Compose{
		Title: "Deny", About: item.Text, Example: "why, or what to do instead; it may stay empty",
		Action: fleet.ActDeny.For(item.ID), MayBeEmpty: true, Sent: func() { v.letGo(item) },
	})
}

func (v *View) dismiss(h kit.Host, item fleet.InboxItem) tea.Cmd {
	return v.act(h, item, kit.Request{Action: fleet.ActDismiss.For(item.ID)})
}

func (v *View) act(h kit.Host, item fleet.InboxItem, request kit.Request) tea.Cmd {
	request.Confirmed = func() { v.letGo(item) }
	return request.Start(h)
}

// letGo lets the cursor leave an item that was dealt with here.
func (v *View) letGo(item fleet.InboxItem) {
	v.own = item.Topic
	v.read = slices.DeleteFunc(v.read, func(id string) bool { return id == item.ID })
	v.of = 0
}
