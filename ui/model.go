// Package ui is fleettop's screen: snapshots in, actions out. It does no I/O of its own. The root Model
// owns the header, the footer and the order of things; each view is a package below, and gets a kit.Host.
package ui

import (
	"context"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"fleettop/fleet"
	"fleettop/fleet/sweep/spec"
	"fleettop/theme"
	"fleettop/ui/details"
	"fleettop/ui/form"
	"fleettop/ui/inbox"
	"fleettop/ui/kit"
	"fleettop/ui/search"
	"fleettop/ui/sweeps"
	"fleettop/ui/timeline"
	"fleettop/ui/tree"
	"fleettop/ui/usage"
)

// Options says how the UI looks and what it allows.
type Options struct {
	Demo     bool
	ReadOnly bool
	Quiet    bool      // send no notifications to the terminal
	Review   fleet.Ref // the sweep on whose review to open
	Theme    theme.Choice
	Keys     map[string][]string // by the name of a command, where they differ from the defaults
	Now      func() time.Time    // in the zone to show; time.Now if nil
	Tmux     Tmux                // nil outside tmux
}

// Tmux is the tmux in which the UI runs. It does not pass on a program's own sequences for the
// clipboard and for notifications.
type Tmux interface {
	Copy(ctx context.Context, text string) error
	// Showing reports whether the UI's pane is the one that the user has before them.
	Showing(ctx context.Context) (bool, error)
}

// Model is the root of the UI.
type Model struct {
	source       fleet.Source
	launcher     spec.Launcher
	opts         Options
	keys         kit.KeyMap
	tasks        *kit.Tasks
	configFaults []fleet.Problem // in what only the UI reads of the config

	snapshot   *fleet.Snapshot
	watchFault error // why the snapshot may be out of date
	summary    summary
	clock      kit.Clock
	message    message
	stops      *fleet.Stops // nil while none is awaited
	notified   time.Time    // of the latest notice that was sent
	attention  attention

	width, height int
	terminal      theme.Terminal
	theme         *theme.Theme
	frame         string
	bodyTop       int

	tree     *tree.View
	sweeps   *sweeps.View
	timeline *timeline.View
	usage    *usage.View
	inbox    *inbox.View
	view     kit.View
	details  *details.Pane // nil while closed
	dialogs  []kit.Dialog  // the last is on top
	draft    form.Draft
	search   *search.Dialog
}

// New returns the UI for a fleet. Work that it starts ends with ctx.
func New(ctx context.Context, source fleet.Source, launcher spec.Launcher, opts Options) *Model {
	if opts.Now == nil {
		opts.Now = time.Now
	}
	m := &Model{
		source: source, launcher: launcher, opts: opts,
		snapshot: &fleet.Snapshot{Loading: true}, notified: opts.Now(),
		tree: tree.New(), timeline: &timeline.View{}, usage: &usage.View{}, inbox: &inbox.View{},
	}
	m.tasks = kit.NewTasks(ctx, func(key tea.Msg) tea.Cmd { return tea.Batch(m.input(key), m.sync()) })
	m.sweeps = sweeps.New(&m.draft)
	m.search = &search.Dialog{Open: m.openHit}
	m.view = m.tree
	m.clock.Start(opts.Now())
	if opts.Review.ID != "" {
		m.view = m.sweeps
		m.sweeps.OpenReview(opts.Review)
	}
	m.applyConfig()
	return m
}

// applyConfig goes on with what is sound of it, so that a slip keeps nobody from a runaway.
func (m *Model) applyConfig() {
	note := func(table string, err error) {
		if err == nil {
			return
		}
		for fault := range strings.Lines(err.Error()) {
			what := "Config, " + table + ": " + strings.TrimSpace(fault)
			m.configFaults = append(m.configFaults,
				fleet.Problem{What: what, Fix: "Edit config.toml, and start again."})
		}
		m.say(kit.Fault(strings.TrimSpace(m.message.Text + "\nConfig, " + table + ": " + err.Error())))
	}
	note("[theme]", m.applyTheme())
	keys, err := kit.NewKeyMap(Keys(), m.opts.Keys)
	m.keys = keys
	note("[keys]", err)
}

// Init starts following the fleet. The first frame does not wait for the terminal's answer.
func (m *Model) Init() tea.Cmd { return tea.Batch(m.watch(), tea.RequestBackgroundColor) }

// Update handles one event and draws the frame, since only drawing tells when the next is due.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	m.clock.Start(m.opts.Now())
	byUser := isInput(msg)
	if byUser {
		m.noteInput()
	}
	handled := m.handle(msg)
	m.summary.update(m.snapshot, m.clock.Now)
	synced := tea.Batch(m.syncAttention(), m.sync())
	if byUser {
		synced = tea.Batch(synced, m.noteRead())
	}
	m.frame = m.theme.Glyphs(m.draw())
	return m, tea.Batch(handled, synced, m.clock.Alarm())
}

func isInput(msg tea.Msg) bool {
	switch msg.(type) {
	case tea.KeyPressMsg, tea.PasteMsg, tea.MouseWheelMsg, tea.MouseClickMsg, tea.FocusMsg:
		return true
	}
	return false
}

func (m *Model) sync() tea.Cmd {
	if m.details == nil {
		return m.view.Sync(host{m})
	}
	return tea.Batch(m.view.Sync(host{m}), m.details.Sync(host{m}))
}

// View returns the frame.
func (m *Model) View() tea.View {
	return tea.View{Content: m.frame, AltScreen: true, MouseMode: tea.MouseModeCellMotion, ReportFocus: true}
}

func (m *Model) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case kit.Reply:
		return msg()
	case tea.KeyPressMsg, tea.PasteMsg:
		return m.input(msg)
	case tea.MouseWheelMsg:
		return m.wheel(msg.Button)
	case tea.MouseClickMsg:
		m.click(msg.Mouse())
	case tea.BlurMsg:
		m.attention.focusEvents = true
		m.noteTurnedAway()
	case tea.WindowSizeMsg:
		m.width = msg.Width
		m.height = msg.Height
	case tea.BackgroundColorMsg:
		m.terminal.Background = theme.Light
		if msg.IsDark() {
			m.terminal.Background = theme.Dark
		}
		_ = m.applyTheme() // applyConfig has reported its faults
	case tea.ColorProfileMsg:
		m.terminal.FewColors = msg.Profile <= colorprofile.ANSI
		m.terminal.NoColor = msg.Profile <= colorprofile.ASCII
		_ = m.applyTheme()
	}
	return nil
}

func (m *Model) applyTheme() (err error) {
	m.theme, err = theme.New(m.opts.Theme, m.terminal)
	return err
}
