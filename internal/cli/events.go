package cli

import (
	"bufio"
	"cmp"
	"context"
	"os"
	"time"

	"github.com/spf13/cobra"

	"fleettop/fleet"
	"fleettop/fleet/engine"
)

func eventsCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "events",
		Short: "Print changes as JSON lines, until interrupted",
		Long: "Print one JSON object a line: first what is live now, then an event of type ready, then each change of a session,\n" +
			"agent, workflow run or sweep, each warning, and each action.",
		Example: `  fleettop events | jq -c 'select(.type == "warning") | .warning'`,
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.events(cmd.Context()) },
	}
}

func (a *app) events(ctx context.Context) error {
	e, snapshot, err := a.load(ctx, engine.LiveProjects)
	if err != nil {
		return err
	}
	go func() { _ = e.Run(ctx) }()
	out := bufio.NewWriter(os.Stdout)
	changes := differ{since: snapshot.At, logged: snapshot.At}
	for first := true; ; first = false {
		events := changes.next(snapshot)
		if first {
			events = append(events, event{Type: "ready"})
		}
		for _, ev := range events {
			ev.Schema, ev.At = schemaVersion, snapshot.At.UTC()
			err = cmp.Or(err, writeJSON(out, ev, false))
		}
		if err = cmp.Or(err, out.Flush()); err != nil {
			return err
		}
		snapshot, _ = e.Next(ctx, snapshot)
		if ctx.Err() != nil {
			return nil
		}
	}
}

// event is one line of events. docs/json.md describes it, and scripts depend on its names.
type event struct {
	Schema   int            `json:"schema"`
	At       time.Time      `json:"at"`
	Type     string         `json:"type"`
	ID       string         `json:"id,omitempty"`
	Status   string         `json:"status,omitempty"`
	Previous string         `json:"previous,omitempty"`
	Session  *sessionJSON   `json:"session,omitempty"`
	Agent    *agentJSON     `json:"agent,omitempty"`
	Workflow *workflowJSON  `json:"workflow,omitempty"`
	Sweep    *sweepProgress `json:"sweep,omitempty"`
	Warning  *fleet.Warning `json:"warning,omitempty"`
	Spend    *spendJSON     `json:"spend,omitempty"`
	Action   *actionJSON    `json:"action,omitempty"`
}

type sweepProgress struct {
	ID        string            `json:"id"`
	Status    fleet.SweepStatus `json:"status"`
	Wave      int               `json:"wave"`
	Total     int               `json:"total"`
	Succeeded int               `json:"succeeded"`
	Unchanged int               `json:"unchanged"`
	Failed    int               `json:"failed"`
	CostUSD   float64           `json:"cost_usd"`
}

type actionJSON struct {
	By      string           `json:"by"`
	Action  fleet.ActionKind `json:"action"`
	Target  string           `json:"target"`
	Reason  string           `json:"reason"`
	Outcome string           `json:"outcome"`
}
