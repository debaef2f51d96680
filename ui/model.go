package ui

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"fleettop/fleet"
	"fleettop/theme"
	"fleettop/ui/draw"
)

// Options says how the UI looks and what it allows.
type Options struct {
	Demo     bool
	ReadOnly bool
	Quiet    bool   // send no notifications to the terminal
	Review   string // the sweep on whose review to open
	Theme    theme.Choice
	Now      func() time.Time // in the zone to show; time.Now if nil
	Tmux     Tmux             // nil outside tmux
}

// Tmux is the tmux in which the UI runs. It does not pass on a program's own sequences for the
// clipboard and for notifications.
type Tmux interface {
	Copy(ctx context.Context, text string) error
}

// view is one of the tabs.
type view interface {
	bindings(m *Model) []binding
	draw(s scene) []draw.Line
	// sync brings the view up to date. It is called after each event while the view is shown.
	sync(m *Model) tea.Cmd
	// selected is what the action keys act on; the zero Node if nothing.
	selected() fleet.Node
	click(x, y int)
}

// scene is what there is to draw from, and the room to draw in.
type scene struct {
	snapshot      *fleet.Snapshot
	clock         *clock
	width, height int
}

func (s scene) sized(width, height int) scene {
	s.width, s.height = width, height
	return s
}

// Model is the root of the UI.
type Model struct {
	ctx    context.Context
	engine Engine
	opts   Options

	snapshot *fleet.Snapshot
	pulse    pulse
	clock    clock
	notified time.Time // of the latest notice that was sent

	width, height int
	terminal      theme.Terminal
	theme         *theme.Theme
	frame         string
	bodyTop       int

	fleet    *fleetView
	sweeps   *sweepsView
	timeline *timelineView
	usage    *usageView
	view     view
	details  *detailsPane // nil while closed
	dialogs  []dialog     // the last is on top
	form     *sweepForm   // keeps a draft while it is closed

	message    message
	pending    *pending
	committing int // actions under way
	quitting   bool
	stopping   map[string]bool // the ids whose stop was asked for
}

// New returns the UI for an engine. Work that it starts ends with ctx.
func New(ctx context.Context, engine Engine, opts Options) *Model {
	if opts.Now == nil {
		opts.Now = time.Now
	}
	m := &Model{
		ctx: ctx, engine: engine, opts: opts, snapshot: engine.Snapshot(), notified: opts.Now(),
		fleet: newFleetView(), sweeps: &sweepsView{}, timeline: &timelineView{}, usage: &usageView{},
	}
	m.view, m.clock.now = m.fleet, opts.Now()
	if opts.Review != "" {
		m.view, m.sweeps.id, m.sweeps.review = m.sweeps, opts.Review, &review{sweepID: opts.Review}
	}
	if err := m.applyTheme(); err != nil {
		m.complain("Config, [theme]: " + err.Error())
	}
	return m
}

// Init starts following the fleet. The first frame does not wait for the terminal's answer.
func (m *Model) Init() tea.Cmd { return tea.Batch(m.nextSnapshot(), tea.RequestBackgroundColor) }

// Update handles one event and draws the frame, since only drawing tells when the next is due.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	m.clock.start(m.opts.Now())
	cmds := []tea.Cmd{m.handle(msg), m.view.sync(m)}
	if m.details != nil {
		cmds = append(cmds, m.details.sync(m))
	}
	m.pulse.update(m.snapshot, m.clock.now)
	m.frame = draw.Paint(m.draw(), m.theme)
	return m, tea.Batch(append(cmds, m.clock.alarm())...)
}

// View returns the frame.
func (m *Model) View() tea.View {
	return tea.View{Content: m.frame, AltScreen: true, MouseMode: tea.MouseModeCellMotion}
}

func (m *Model) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case reply:
		return msg()
	case tea.KeyPressMsg, tea.PasteMsg:
		return m.input(msg)
	case tea.MouseWheelMsg:
		return m.wheel(msg.Button)
	case tea.MouseClickMsg:
		m.click(msg.Mouse())
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.BackgroundColorMsg:
		m.terminal.Background = theme.Light
		if msg.IsDark() {
			m.terminal.Background = theme.Dark
		}
		_ = m.applyTheme() // New has reported its faults
	case tea.ColorProfileMsg:
		m.terminal.FewColors, m.terminal.NoColor = msg.Profile <= colorprofile.ANSI, msg.Profile <= colorprofile.ASCII
		_ = m.applyTheme()
	}
	return nil
}

func (m *Model) applyTheme() (err error) {
	m.theme, err = theme.New(m.opts.Theme, m.terminal)
	return err
}

func (m *Model) nextSnapshot() tea.Cmd {
	last := m.snapshot
	return call(func() (*fleet.Snapshot, error) { return m.engine.Next(m.ctx, last) }, func(next *fleet.Snapshot, err error) tea.Cmd {
		if err != nil {
			m.complain("The fleet is no longer being watched: " + err.Error())
			return nil
		}
		m.snapshot = next
		m.noticePilots(last)
		m.followStops()
		return tea.Batch(m.nextSnapshot(), m.notify())
	})
}

// selected is what the action keys act on.
func (m *Model) selected() fleet.Node {
	if m.details != nil {
		return m.details.node
	}
	return m.view.selected()
}

func (m *Model) views() []view { return []view{m.fleet, m.sweeps, m.timeline, m.usage} }

// show switches to a view, which starts from what was selected where it can.
func (m *Model) show(v view) {
	if node := m.selected(); v != m.view && node != (fleet.Node{}) {
		switch v {
		case m.timeline:
			m.timeline.aim(node)
		case m.sweeps:
			m.sweeps.aim(node)
		}
	}
	m.closeDetails()
	m.view = v
}
