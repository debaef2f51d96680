package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// liveCommands tries two projects, since acting on a session takes reading all of its project.
func (b *bench) liveCommands(h *home) ([]row, error) {
	past, err := h.adopt(b.large, "large")
	if err != nil {
		return nil, err
	}
	usual, err := h.commandsIn(past, past.medianProject())
	if err != nil {
		return nil, err
	}
	worst, err := h.commandsIn(past, past.largestProject())
	return append(usual, worst...), err
}

func (h *home) commandsIn(past history, in project) ([]row, error) {
	live, err := h.startSession(in.cwd(), 50+2*h.runs)
	if err != nil {
		return nil, err
	}
	if err := h.do("hooks", "install", "--yes"); err != nil {
		return nil, err
	}
	kill := func() (cost, error) {
		target := live.agents[0]
		live.agents = live.agents[1:]
		return h.fleettop("kill", "--no-wait", "--yes", target.AgentID)()
	}
	cold, err := medians(h.runs, h.uncached(h.fleettop("ls")), h.uncached(kill))
	if err != nil {
		return nil, err
	}
	if err := h.do("ls", "--all"); err != nil { // fills the cache
		return nil, err
	}
	warm, err := medians(h.runs, h.fleettop("ls"), kill)
	if err != nil {
		return nil, err
	}
	const limit = 50 * time.Millisecond
	return []row{
		within(fmt.Sprintf("`ls` on a live session in a project of %s, over %v", megabytes(in.bytes), past),
			warm[0].time, limit),
		within("`kill --no-wait` on the same", warm[1].time, limit),
		{what: "Those two with no cache", measured: duration(cold[0].time) + "; " + duration(cold[1].time)},
	}, nil
}

// everyCommand is run in this order in each round, so that each undoes or builds on the one before.
func everyCommand() []string {
	return []string{
		"--version", "ls --all", "ls --all --json", "show AGENT", "inbox", "salvage SESSION",
		"search qzxj", "search the", "search --file README.md",
		"caps", "caps set depth 2",
		"usage --by day", "usage --by project", "usage --by model --csv", "usage --by agent-type --json",
		"usage --by session", "usage --by hour --since 7d", "history forget --before 2020-01-01",
		"hooks install", "hooks status", "doctor", "pause AGENT", "resume AGENT", "freeze SESSION", "unfreeze SESSION",
		"kill --no-wait AGENT", "unkill AGENT", "kill --no-wait --all", "unkill --all", "unfreeze --all",
		"resume --all", "budget SESSION 1000", "budget SESSION +1", "budget SESSION off", "log", "shells",
		"hooks uninstall",
		"sweep run --dry-run --glob items/* --prompt {item}", "sweep run --glob items/* --prompt {item}", "sweep ls",
		"sweep report last", "sweep reject last items/1", "sweep accept last items/1", "sweep retry last items/1",
		"sweep rm last", "__complete kill a",
	}
}

// view is reached by a key from the one before it, and has a text that shows once it is drawn.
type view struct{ name, key, text string }

func everyView() []view {
	return []view{
		{"Sweeps", "2", " SWEEP "}, {"Timeline", "3", "Agents at once"}, {"Usage", "4", "CACHE READ"},
		{"Inbox", "5", "Since "}, {"Fleet", "1", " TREE "},
	}
}

func (b *bench) commands(h *home) ([]row, error) {
	large := b.newHome("large")
	defer large.remove()
	names := []string{}
	for _, command := range everyCommand() {
		names = append(names, "`"+command+"`")
	}
	for _, v := range everyView() {
		names = append(names, "The UI: "+v.name)
	}
	less, onSmall, err := h.timeEverything(b.small, "small")
	if err != nil {
		return nil, err
	}
	more, onLarge, err := large.timeEverything(b.large, "large")
	if err != nil {
		return nil, err
	}
	rows := []row{
		{
			what:     "**Every command and view, with the cache**",
			measured: fmt.Sprintf("**On %s; on %v**", megabytes(less.bytes), more),
		},
	}
	for i, name := range names {
		rows = append(rows, row{what: name, measured: duration(onSmall[i].time) + "; " + duration(onLarge[i].time)})
	}
	return rows, nil
}

func (h *home) timeEverything(folder, flagName string) (history, []cost, error) {
	past, err := h.adopt(folder, flagName)
	if err != nil {
		return past, nil, err
	}
	for i := range 20 {
		if err := os.MkdirAll(filepath.Join(h.dir, "items", fmt.Sprint(i)), 0o700); err != nil {
			return past, nil, err
		}
	}
	// The session works in the home, where caps set may write.
	live, err := h.startSession(h.dir, 50)
	if err != nil {
		return past, nil, err
	}
	if err := h.do("ls", "--all"); err != nil { // fills the cache
		return past, nil, err
	}
	ids := strings.NewReplacer("AGENT", live.agents[0].AgentID, "SESSION", live.ID)
	var trials []trial
	for _, command := range everyCommand() {
		args := strings.Fields(ids.Replace(command))
		if args[0] != "__complete" {
			args = append(args, "--yes")
		}
		trials = append(trials, h.fleettop(args...))
	}
	commands, err := medians(h.runs, trials...)
	if err != nil {
		return past, nil, err
	}
	if err := h.do("sweep", "run", "--glob", "items/*", "--prompt", "{item}", "--yes"); err != nil { // for its view
		return past, nil, err
	}
	views, err := h.timeViews()
	return past, append(commands, views...), err
}

func (h *home) timeViews() ([]cost, error) {
	s, err := h.openLoaded()
	if err != nil {
		return nil, err
	}
	defer s.close()
	var trials []trial
	for _, v := range everyView() {
		trials = append(trials, func() (cost, error) {
			if err := h.wait(between()); err != nil {
				return cost{}, err
			}
			if strings.Contains(s.Screen(), v.text) {
				return cost{}, fmt.Errorf("%q is on the screen before %s opens", v.text, v.name)
			}
			took, err := s.press(v.key, v.text)
			return cost{time: took}, err
		})
	}
	return medians(h.runs, trials...)
}
