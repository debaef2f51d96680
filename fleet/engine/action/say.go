package action

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"fleettop/fleet"
	"fleettop/fleet/control"
	"fleettop/fleet/control/claude"
)

const (
	// deliveryPatience is how long a hook or a relay is given to take a letter, and the plugin to confirm it.
	deliveryPatience = 5 * time.Second
	// longestMessage is far more than is typed or pasted, and fits a hook's output.
	longestMessage = 256 << 10
)

// sayStep gives a session or an agent the user's words, by the best route that it has.
func (p planner) sayStep(node fleet.Node) (step, error) {
	session := node.Session
	text := strings.TrimSpace(strings.Join(p.action.Words, " "))
	firstWord, _, _ := strings.Cut(text, " ")
	switch {
	case text == "":
		return step{}, fleet.Invalid.With("the message is empty")
	case len(text) > longestMessage:
		return step{}, fleet.Invalid.With(fmt.Sprintf("the message is over %d KB; name a file in it",
			longestMessage>>10))
	case strings.LastIndex(firstWord, "/") == 0 && node.IsSession():
		return step{}, undeliverable(node,
			firstWord+" is a command of Claude Code's, which takes those only from its keyboard")
	case node.Run != nil:
		return step{}, errors.New("a workflow run is a script, and reads no message; its agents do")
	case !session.Live():
		return step{}, fmt.Errorf("the session of %s has ended; `claude --resume` continues it", node.Label())
	case !node.Live() || node.Agent != nil && node.Agent.KillMarked:
		return step{}, fmt.Errorf("%s is %s, and reads no message; tell its session, %s",
			node.Label(), node.Status(), fleet.ShortID(session.ID))
	}
	s, err := p.routeFor(node, text)
	if err != nil {
		return step{}, err
	}
	send := s.take
	s.take = func(ctx context.Context) (fleet.Outcome, error) {
		if err := p.liftHalt(node); err != nil {
			return fleet.Outcome{}, err
		}
		outcome, err := send(ctx)
		if session.Pausing || node.Agent != nil && node.Agent.Pausing {
			outcome.Hint = "It is paused, and reads that when it is resumed."
		}
		return outcome, err
	}
	return s, nil
}

func (p planner) routeFor(node fleet.Node, text string) (step, error) {
	session := node.Session
	process := session.Process
	hasSocket := node.IsSession() && process != nil && process.Socket != ""
	switch {
	case session.Route == fleet.RoutePlugin && process != nil:
		return step{take: func(ctx context.Context) (fleet.Outcome, error) {
			letter := control.Letter{Text: text}
			sent := "sent to " + node.Label()
			if node.Agent != nil {
				letter.Agent = node.ID()
				sent += ", which reads it at its next request"
			} else if strings.HasPrefix(text, "/") { // a path there would be taken for a command
				letter.Text = "Note: " + text
			}
			if err := p.sayByPlugin(ctx, session, letter); err != nil {
				return fleet.Outcome{}, undeliverable(node, err.Error())
			}
			return fleet.Outcome{Message: sent}, nil
		}}, nil
	case hasSocket && (!session.MainAtWork || session.Route == fleet.RouteNone):
		return step{take: func(ctx context.Context) (fleet.Outcome, error) {
			if err := claude.SendAsPeer(ctx, process.Socket, "The user typed this in fleettop:\n"+text); err != nil {
				return fleet.Outcome{}, undeliverable(node, err.Error())
			}
			return fleet.Outcome{
				Message: "sent to " + node.Label(),
				Hint: "Without the plugin it arrives as another session's message, " +
					"which in bypass mode waits for your approval there.",
			}, nil
		}}, nil
	case session.Unreachable != "":
		return step{}, undeliverable(node, session.Unreachable)
	case node.IsSession() && !session.MainAtWork && session.Status != fleet.SessionWaiting:
		return step{}, undeliverable(node, "it is at rest, and has neither the plugin nor a socket for messages")
	}
	return step{
		question: "Send it to " + node.Label() + "?", roots: []string{session.Root},
		take: func(context.Context) (fleet.Outcome, error) {
			if err := p.unreached(session); err != nil {
				return fleet.Outcome{}, err
			}
			if _, err := p.installer.Post(node.ID(), control.Letter{Text: text}); err != nil {
				return fleet.Outcome{}, err
			}
			when := "when its reply or its command ends"
			if node.Agent != nil && (node.Agent.Parked || node.Agent.Status == fleet.Idle) {
				when = "when it is next woken"
			}
			return fleet.Outcome{Message: "queued for " + node.Label() + ", which reads it " + when}, nil
		},
	}, nil
}

func (p planner) sayByPlugin(ctx context.Context, session *fleet.Session, letter control.Letter) error {
	id, err := p.installer.Post(fleet.ProcessKey(session.Process.PID), letter)
	if err != nil {
		return err
	}
	p.installer.WakeRelays()
	if p.installer.Recall(ctx, id, deliveryPatience) {
		return errors.New("its plugin did not take the message, and may be that of an older fleettop; " +
			"`fleettop hooks install` and /reload-plugins renew it")
	}
	var receipts []control.Letter
	confirmed := control.Await(ctx, deliveryPatience, func() bool {
		receipts = p.installer.Collect(id)
		return len(receipts) > 0
	})
	switch {
	case !confirmed:
		return errors.New("its plugin took the message and has not confirmed it, so it may yet arrive")
	case receipts[0].Text != "":
		return errors.New("Claude Code refused it: " + receipts[0].Text)
	}
	return nil
}

// liftHalt does what a prompt typed in the session would. A limit's halt would refuse the message.
func (p planner) liftHalt(node fleet.Node) error {
	if !node.IsSession() || !node.Session.Halted {
		return nil
	}
	isHalt := func(mark control.Mark) bool { return mark.Kind == fleet.MarkHalt && mark.Owner.Is(node.Session) }
	for _, mark := range p.installer.Marks() {
		for _, order := range mark.Orders {
			if isHalt(mark) && !order.ByPerson() {
				return errors.New("nothing was sent. " + order.Reason)
			}
		}
	}
	return p.installer.Lift(func(mark control.Mark, _ control.Order) bool { return isHalt(mark) })
}

// undeliverable says that no route carries the user's word to a node, and where they can give it.
func undeliverable(node fleet.Node, cause string) error {
	where := "Go to its terminal, in " + node.Session.Cwd + "."
	if node.Session.InTmux() {
		where = fmt.Sprintf("Go to its tmux pane with `fleettop jump %s`.", fleet.ShortID(node.Session.ID))
	}
	return fleet.Unreachable.With(fmt.Sprintf("that cannot be delivered to %s: %s. %s",
		node.Label(), strings.TrimSuffix(cause, "."), where))
}
