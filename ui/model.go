package ui

import (
	"cmp"
	"context"
	"io"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/tab"
	"github.com/basalt-indexer/basalt/ui/tab/benchmark"
	"github.com/basalt-indexer/basalt/ui/tab/coverage"
	"github.com/basalt-indexer/basalt/ui/tab/data"
	"github.com/basalt-indexer/basalt/ui/tab/dead"
	"github.com/basalt-indexer/basalt/ui/tab/endpoints"
	"github.com/basalt-indexer/basalt/ui/tab/explore"
	"github.com/basalt-indexer/basalt/ui/tab/logs"
	"github.com/basalt-indexer/basalt/ui/tab/wallets"
	"github.com/basalt-indexer/basalt/ui/widget"
)

type namedTab struct {
	tab.Tab
	name string
}

// The places of the tabs that the frame treats specially.
const (
	deadTab      = 2
	benchmarkTab = 3
	walletsTab   = 5
	exploreTab   = 7
)

// model is the frame: it owns the size, the keys and the status, and lends
// the middle of the screen to one tab.
type model struct {
	ctx       context.Context
	opts      Options
	painter   *draw.Painter
	clipboard io.Writer
	env       *tab.Env

	width, height int
	tabs          []namedTab
	active        int
	chosen        bool // the operator has picked a tab
	warmed        bool // every tab has loaded once, so keys typed ahead of a switch find their rows

	status    tab.Query[struct{}, monitor.Status]
	age       int // ticks since the last status arrived
	chartAge  int
	frozen    bool
	leaving   bool // the operator is being asked whether to stop
	stopping  bool
	detaching bool // the stop is one that Detach began

	overview overview
	next     *model // takes the screen over, once the operator has switched to another instance

	help     *widget.Scroll // nil while hidden
	question *question
	sheet    *sheet
	prompt   *prompt
	flash    flash
	orders   []order

	// pending collects the commands that one Update gives rise to.
	pending []tea.Cmd
}

func newModel(ctx context.Context, opts Options, painter *draw.Painter, clipboard io.Writer) *model {
	m := &model{ctx: ctx, opts: opts, painter: painter, clipboard: clipboard}
	m.env = &tab.Env{Frame: m, Alone: opts.BenchmarkOnly, Export: opts.Export, Follow: m.follow}
	m.tabs = []namedTab{
		{coverage.New(m.env), "Coverage"},
		{endpoints.New(m.env), "Endpoints"},
		{dead.New(m.env), "Dead letters"},
		{benchmark.New(m.env), "Benchmark"},
		{data.New(m.env), "Data"},
		{wallets.New(m.env), "Wallets"},
		{logs.New(m.env), "Log"},
		{explore.New(m.env), "Explore"},
	}
	if opts.BenchmarkOnly {
		m.active, m.chosen = benchmarkTab, true
	}
	m.status.Fetch = func(ctx context.Context, from monitor.Monitor, _ struct{}) (monitor.Status, error) {
		ctx, cancel := context.WithTimeout(ctx, statusTimeout)
		defer cancel()
		return from.Snapshot(ctx)
	}
	m.status.Arrived = func(struct{}, monitor.Status) { m.adopt(m.status.Answer) }
	m.prepareOverview()
	return m
}

const statusTimeout = 5 * time.Second

type (
	tick    struct{}
	resumed func() // the second half of a Go
)

func nextTick() tea.Cmd { return tea.Tick(time.Second, func(time.Time) tea.Msg { return tick{} }) }

// Init implements tea.Model.
func (m *model) Init() tea.Cmd {
	m.poll()
	if m.opts.Stopping != nil {
		m.pending = append(m.pending, m.awaitStop)
	}
	return m.flush(nextTick())
}

func (m *model) awaitStop() tea.Msg {
	select {
	case <-m.opts.Stopping:
		return resumed(m.showStop)
	case <-m.ctx.Done():
		return nil
	}
}

func (m *model) showStop() {
	m.stopping = true
	m.leaving = false
	m.frozen = false
	m.help = nil
	m.question = nil
	m.sheet = nil
	m.prompt = nil
}

// Update implements tea.Model.
func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var next tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.KeyMsg:
		for _, key := range separate(msg) {
			m.press(key)
			m = cmp.Or(m.next, m)
		}
	case resumed:
		msg()
	case tick:
		m.tick()
		next = nextTick()
	}
	return m, m.flush(next)
}

func (m *model) flush(next tea.Cmd) tea.Cmd {
	cmds := m.pending
	m.pending = nil
	return tea.Batch(append(cmds, next)...)
}

func (m *model) tick() {
	m.flash.ticks--
	if !m.frozen {
		m.age++
		m.chartAge++
		m.poll()
	}
}

func (m *model) poll() {
	if m.opts.Instances != nil && (m.overview.shown || !m.overview.list.Loaded) {
		m.overview.list.Ask(m, struct{}{})
	}
	if m.opts.Monitor != nil {
		m.status.Ask(m, struct{}{})
	}
}

// cellsPerSecond is how much screen can be redrawn each second within the
// budget of 5 KB/s.
const cellsPerSecond = 2200

func (m *model) adopt(s monitor.Status) {
	m.age = 0
	if m.frozen {
		return
	}
	m.env.Snapshot = s
	if m.env.Charts.At.IsZero() || m.chartAge > min(m.width*m.height/cellsPerSecond, 2) {
		m.env.Charts, m.chartAge = s, 0
	}
	if !m.chosen && s.Process.Wallets && !s.Process.Blocks {
		m.active = walletsTab
	}
	warm := !m.warmed && s.State != monitor.Starting && !m.opts.BenchmarkOnly
	m.warmed = m.warmed || warm
	for i, t := range m.tabs {
		if i == m.active && !m.overview.shown || warm {
			t.Refresh()
		}
	}
}
