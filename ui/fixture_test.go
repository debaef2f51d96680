package ui

import (
	"fmt"
	"time"

	"fleettop/fleet"
)

var noon = time.Date(2026, time.October, 14, 12, 0, 0, 0, time.UTC)

const (
	opus   = "claude-opus-5-6"
	sonnet = "claude-sonnet-5-6"
	haiku  = "claude-haiku-5-5"
)

func ago(minutes float64) time.Time { return noon.Add(-time.Duration(minutes * float64(time.Minute))) }

func limit(n float64, source string) fleet.Cap { return fleet.Cap{Limit: &n, Source: source} }

// thread spends usd in uneven responses between two times, given in minutes ago.
func thread(id, model string, from, to, usd float64) fleet.Thread {
	t := fleet.Thread{
		ID: id, Model: model, Started: ago(from), LastActive: ago(to), TreeLastActive: ago(to), ContextUsed: 84_000,
		ContextWindow: 1_000_000,
	}
	for i := range 12 {
		charge := fleet.Charge{
			AtMilli: ago(from + (to-from)*float64(i+1)/12).UnixMilli(), SafeUSD: usd * float64(1+i%3) / 24,
			Model: &model,
			Input: 40, Output: uint32(usd * 1500), CacheRead: uint32(usd * 16_000), CacheWrite: uint32(usd * 2000),
		}
		t.Charges = append(t.Charges, charge)
		t.Own.AddCharge(&charge)
	}
	t.Tree = t.Own
	return t
}

// branch is an agent with those under it.
type branch struct {
	*fleet.Agent
	children []*branch
}

func agent(id, name string, status fleet.Status, from, to, usd float64, now string, children ...*branch) *branch {
	a := &fleet.Agent{
		Thread: thread(id, opus, from, to, usd), Kind: fleet.Subagent, Type: "general-purpose", Description: name,
		Status: status,
	}
	if a.Now = now; status.Ended() {
		a.Ended = ago(to)
	}
	a.Spans = []fleet.Span{{Start: a.Started, End: a.Ended}}
	for _, child := range children {
		a.Tree.Add(child.Tree)
	}
	return &branch{a, children}
}

func session(
	id, cwd, title string, status fleet.SessionStatus, from, to, usd float64, children ...*branch,
) *fleet.Session {
	s := &fleet.Session{
		Thread: thread(id, opus, from, to, usd), Title: title, Cwd: cwd, Version: "2.1.358", Status: status,
		Route: fleet.RouteHook,
		Caps:  fleet.Caps{Concurrency: limit(64, "default in 2.1.358"), Depth: limit(3, "default in 2.1.358")},
	}
	adopt(s, children, nil)
	return s
}

func adopt(s *fleet.Session, agents []*branch, parent *fleet.Agent) {
	for _, a := range agents {
		s.AddAgent(a.Agent, parent)
		a.SessionID = s.ID
		s.Depth = max(s.Depth, a.Depth)
		if s.Tree.Add(a.Own); !a.Status.Ended() {
			s.Running, s.Active = s.Running+1, s.Active+1
		}
		adopt(s, a.children, a.Agent)
	}
}

func prompting(id, thread string, prompt fleet.Prompt) fleet.Need {
	need := fleet.Need{
		ID: id, Topic: id, Kind: fleet.NeedPermission, AgentID: thread, Since: noon.Add(-time.Minute),
		Text: prompt.Tool + " " + prompt.Summary, Prompt: &prompt,
	}
	if len(prompt.Questions) > 0 {
		need.Kind, need.Text = fleet.NeedQuestion, prompt.Questions[0].Text
	}
	return need
}

func shopSession() *fleet.Session {
	stripe := agent("a-stripe", "Stripe payouts", fleet.Waiting, 2, 1, 0.04, "permission: Bash")
	stripe.Model = sonnet
	broken := agent("a-adyen", "Adyen webhooks", fleet.Failed, 9, 7, 0.12, "")
	broken.Error = "API Error: 529 overloaded_error"
	agents := []*branch{agent("a-research", "research providers", fleet.Running, 11, 0.5, 0.42, "waits on 4",
		agent("a-wise", "Wise API limits", fleet.Running, 9, 0, 0.33, "WebFetch wise.com",
			agent("a-wise2", "Wise rate limits", fleet.Running, 6, 0.1, 0.31, "WebSearch wise api rate limit"),
			agent("a-wise3", "limits of the Wise API", fleet.Running, 0.7, 0, 0.27, "WebFetch docs.wise.com")),
		broken, stripe,
		agent("a-fees", "決済手数料を調べる", fleet.Running, 4, 0.2, 0.18, "Grep fee src/"))}
	for i := range 14 {
		agents = append(agents, agent(fmt.Sprint("a-done", i), fmt.Sprint("read provider ", i+1), fleet.Completed,
			11.5-float64(i)/2, 9-float64(i)/2, 0.02, ""))
	}
	s := session("5e551011-shop", "/home/dev/shop", "Audit payment providers", fleet.SessionBusy, 12, 0,
		0.61, agents...)
	s.Now, s.RefusedSpawns, s.ReportedCostUSD = "thinking", 7, new(2.61)
	s.Process = &fleet.Process{Tmux: "work:@1.%3"}
	s.Process.PID = 4242
	s.Needs = []fleet.Need{prompting("i-stripe", "a-stripe",
		fleet.Prompt{Tool: "Bash", Summary: "npm test", Body: "$ npm test", Request: "r"})}
	s.Warnings = []fleet.Warning{
		{
			Kind: fleet.WarnDuplicates, SessionID: s.ID, AgentIDs: []string{"a-wise", "a-wise2", "a-wise3"},
			StakeUSD: 0.58,
			Seen:     "3 agents have like prompts and fetch the same pages.", Advice: "Keep one and kill the rest.",
		},
		{
			Kind: fleet.WarnLoop, SessionID: s.ID, AgentIDs: []string{"a-fees"},
			Seen: "The same Grep ran 9 times in a row.", Advice: "Kill it, or tell it what to try.",
		},
	}
	return s
}

func workflowSession() *fleet.Session {
	s := session("77aa0c31-docs", "/home/dev/docs", "Review every page", fleet.SessionIdle, 25, 5, 0.2)
	run := &fleet.Run{
		ID: "wf_review", Name: "review-pages", Status: fleet.Running, Started: ago(5), Running: 2,
		Phases:      []fleet.Phase{{Title: "Read", Agents: 1, Ended: 1}, {Title: "Check", Agents: 2}},
		Concurrency: limit(16, "CPUs less 2, at most 16"), Total: limit(1000, "fixed"),
	}
	agents := []*branch{
		agent("w-read", "read the index", fleet.Completed, 5, 4, 0.05, ""),
		agent("w-one", "check install.md", fleet.Running, 4, 0, 0.08, "Read install.md"),
		agent("w-two", "check config.md", fleet.Paused, 4, 2, 0.07, ""),
	}
	for _, a := range agents {
		a.RunID, a.Kind, a.Pausing = run.ID, fleet.WorkflowAgent, a.Status == fleet.Paused
		run.Tree.Add(a.Tree)
	}
	adopt(s, agents, nil)
	s.Runs, s.Running, s.Route, s.Frozen = []*fleet.Run{run}, 0, fleet.RoutePlugin, true
	return s
}

func packages() []string {
	var items []string
	for i := range 60 {
		items = append(items, fmt.Sprintf("packages/pkg%02d", i+1))
	}
	return items
}

func countingSweep() (*fleet.Sweep, []*fleet.Session) {
	sweep := &fleet.Sweep{
		ID: "sw-7f3a", Name: "legacyClient", Status: fleet.SweepRunning, Dir: "/home/dev/shop", Model: haiku,
		Started: ago(3),
		Wave:    2, Waves: 3, Width: 20, Running: 2, Succeeded: 37, Failed: 1, Count: new(int64(112)), CostUSD: 0.22,
		BudgetUSD: new(10.0),
		ToGo:      &fleet.SweepEstimate{Time: 2 * time.Minute, USD: 0.13},
	}
	var workers []*fleet.Session
	for i, name := range packages() {
		item := fleet.SweepItem{Item: name, Status: fleet.ItemPending, Wave: i/20 + 1}
		if i < 40 {
			item.Status = fleet.ItemSucceeded
			item.Attempts = 1
			item.CostUSD = 0.0055
			item.Took = 40 * time.Second
			item.SessionID = fmt.Sprintf("worker-%02d", i+1)
			item.Result = `{"count":3,"details":"client.ts:12, api.ts:40, api.ts:77"}`
			from := 3 - float64(i/20)*1.5
			worker := session(item.SessionID, sweep.Dir, "Count uses of legacyClient()", fleet.SessionEnded, from,
				from-0.6-float64(i%7)/10, 0.0055)
			worker.SweepID, worker.Model, worker.Route = sweep.ID, haiku, fleet.RouteWorker
			if i == 6 {
				item.Status, item.Result, item.Error = fleet.ItemFailed, "", "API Error: 400 prompt is too long"
			} else if i >= 38 {
				item.Status, item.Result, worker.Status, worker.Now = fleet.ItemRunning, "", fleet.SessionBusy,
					"Grep legacyClient"
			}
			workers = append([]*fleet.Session{worker}, workers...)
		}
		sweep.Items = append(sweep.Items, item)
	}
	return sweep, workers
}

func history() []*fleet.Session {
	var sessions []*fleet.Session
	for day := 1; day < 24; day++ {
		if day%7 == 3 {
			continue
		}
		from := float64(day*24*60 + 30)
		helper := agent(fmt.Sprint("old-agent", day), "explore the code", fleet.Completed, from-5, from-15,
			float64(day%4)+0.3, "")
		helper.Thread, helper.Type = thread(helper.ID, sonnet, from-5, from-15, float64(day%4)+0.3), "Explore"
		cwd := []string{"/home/dev/shop", "/home/dev/docs", "/home/dev/billing"}[day%3]
		sessions = append(sessions, session(fmt.Sprint("old-", day), cwd, fmt.Sprint("Fix bug ", 100+day),
			fleet.SessionEnded, from, from-40, float64(day*7%11)+1, helper))
	}
	return sessions
}

func snapshotOf(sessions ...*fleet.Session) *fleet.Snapshot {
	snapshot := &fleet.Snapshot{At: noon, Roots: []fleet.Root{{Path: "/home/dev/.claude"}}, Sessions: sessions}
	for _, s := range sessions {
		snapshot.Total.Add(s.Tree)
	}
	return snapshot
}

func busyFleet() *fleet.Snapshot {
	sweep, workers := countingSweep()
	sessions := append([]*fleet.Session{shopSession(), workflowSession()}, workers...)
	snapshot := snapshotOf(append(sessions, history()...)...)
	sweep.Started = ago(30)
	snapshot.Sweeps = []*fleet.Sweep{sweep, {
		ID: "sw-19c2", Name: "Move components to hooks", Status: fleet.SweepCompleted, Model: sonnet,
		Started: ago(3000), Ended: ago(2990), Edits: true,
		Succeeded: 1, CostUSD: 4.4, Report: "/home/dev/shop/REPORT.md",
		Items: []fleet.SweepItem{{Item: "src/Cart.jsx", Status: fleet.ItemSucceeded, Wave: 1}},
	}}
	snapshot.Damage = []fleet.Damage{{Path: "/home/dev/.claude/projects/shop/old.jsonl", Lines: 2}}
	snapshot.Control = fleet.Control{
		HookInstalled: true, GuardRunning: true,
		Budgets: []fleet.Limit{
			{Target: sessions[0].ID, Max: 10, Used: sessions[0].Tree.USD, Then: fleet.ThenKill, By: "set by you"},
		},
		Rules: []fleet.RuleState{{Name: "200 agents a session", Armed: true}},
		Quota: []fleet.QuotaWindow{
			{Kind: "five_hour", PercentUsed: 74, ResetsAt: ago(-130)},
			{Kind: "seven_day", PercentUsed: 31, ResetsAt: ago(-4000)},
		},
		Log: []fleet.LogEntry{
			{
				At: ago(2), By: "ui", Action: fleet.ActPause, Target: "w-two", Reason: "asked for by the user",
				Outcome: "held at its next tool call",
			},
		},
	}
	return snapshot
}

func busySource() *fakeFleet {
	return &fakeFleet{
		snapshot: busyFleet(), items: packages(),
		work: fleet.ItemWork{
			Commands: fleet.SessionCommands{
				Resume: "claude --resume worker-01", Fork: "claude --resume worker-01 --fork-session",
			},
		},
		details: fleet.Details{
			Prompt: "Find the rate limits of the Wise API.\nCite the page for each limit, " +
				"and say whether it differs between sandbox and production.",
			DefinitionFile: "/home/dev/shop/.claude/agents/researcher.md",
			ToolsAllowed:   []string{"WebFetch", "WebSearch", "Read"},
			ToolsUsed:      []fleet.ToolCount{{Name: "WebFetch", Calls: 7}, {Name: "WebSearch", Calls: 3}},
			Commands: fleet.SessionCommands{
				Resume: "cd /home/dev/shop && claude --resume 5e551011-shop",
				Fork:   "cd /home/dev/shop && claude --resume 5e551011-shop --fork-session",
			},
		},
		entries: []fleet.Entry{
			{Kind: fleet.EntryUser, At: ago(9), Text: "Find the rate limits of the Wise API."},
			{Kind: fleet.EntryThinking, At: ago(9), Text: "The documentation should list them."},
			{
				Kind: fleet.EntryToolCall, At: ago(8), Tool: "WebSearch", CallID: "1", Summary: "wise api rate limit",
				Text: `{"query":"wise api rate limit"}`,
			},
			{Kind: fleet.EntryToolResult, At: ago(8), CallID: "1", Text: "docs.wise.com/limits\nwise.com/help"},
			{
				Kind: fleet.EntryAssistant, At: ago(7),
				Text: "The limits page has the figures for production. I will fetch it, " +
					"and then the page about the sandbox.",
			},
			{
				Kind: fleet.EntryToolCall, At: ago(6), Tool: "WebFetch", CallID: "2", Summary: "docs.wise.com/limits",
				Text: `{"url":"docs.wise.com/limits"}`,
			},
			{Kind: fleet.EntryToolResult, At: ago(6), CallID: "2", Text: "403 Forbidden", IsError: true},
			{Kind: fleet.EntryNotice, At: ago(1), Text: "The conversation was compacted."},
			{Kind: fleet.EntryToolCall, At: ago(0), Tool: "WebFetch", CallID: "3", Summary: "wise.com"},
		},
		shells: []fleet.Shell{
			{
				PID: 5150, AgentID: "a-adyen", Command: "while true; do curl localhost:3000/hook; sleep 1; done",
				Started: ago(8), LeftOver: true,
			},
			{PID: 5188, AgentID: "a-fees", Command: "npm test", Started: ago(1)},
		},
		ask: fleet.Plan{
			Ask: true, Question: `Kill agent "research providers" with all under it (6 running agents)?`,
			Notes: []string{
				"By the hook: each agent stops at its next tool call. A reply or a command under way runs to its end.",
			},
			Consent: []string{"Adds a hook to /home/dev/.claude/settings.json that runs a copy of fleettop."},
		},
	}
}
