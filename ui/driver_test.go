package ui

import (
	"bytes"
	"io"
	"reflect"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"

	"github.com/basalt-indexer/basalt/internal/blocks/capacity"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/tab"
)

// driver runs the model without a terminal or a clock: each step returns once
// all the work that it started is done.
type driver struct {
	*fake
	t         *testing.T
	m         *model
	clipboard bytes.Buffer
	stops     int
	messages  []tea.Msg // for Bubble Tea itself, such as a quit
}

func painter(profile termenv.Profile, ascii bool) *draw.Painter {
	r := lipgloss.NewRenderer(io.Discard)
	r.SetColorProfile(profile)
	return draw.NewPainter(r, ascii)
}

// drive starts at 80x24 without colour, after prepare has had its say.
func drive(t *testing.T, prepare ...func(*fake, *Options)) *driver {
	d := &driver{t: t, fake: newFake(t)}
	opts := Options{Monitor: d.fake, Stop: func() { d.stops++ }, Export: tab.Export{Dir: t.TempDir(), JSON: capacity.WriteJSON, CSV: capacity.WriteCSV}}
	for _, p := range prepare {
		p(d.fake, &opts)
	}
	d.m = newModel(t.Context(), opts, painter(termenv.Ascii, false), &d.clipboard)
	d.resize(80, 24)
	d.tick()
	return d
}

// skipIfShort marks a test that draws many frames. The driver has one goroutine, so it could show no race.
func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("draws many frames")
	}
}

func (d *driver) run(cmd tea.Cmd) {
	if cmd == nil {
		return
	}
	switch msg := cmd().(type) {
	case tea.BatchMsg:
		for _, each := range msg {
			d.run(each)
		}
	case resumed:
		d.send(msg)
	case panicked:
		d.t.Fatal(msg.err)
	default:
		d.messages = append(d.messages, msg)
	}
}

// send draws after the message, as Bubble Tea does.
func (d *driver) send(msg tea.Msg) {
	next, cmd := d.m.Update(msg)
	d.m = next.(*model)
	d.m.screen()
	d.run(cmd)
}

func (d *driver) resize(w, h int) { d.send(tea.WindowSizeMsg{Width: w, Height: h}) }

func (d *driver) tick() { d.send(resumed(d.m.tick)) }

var namedKeys = func() map[string]tea.KeyType {
	names := map[string]tea.KeyType{"space": tea.KeySpace}
	for key := tea.KeyF20; key <= tea.KeyBackspace; key++ {
		names[key.String()] = key
	}
	return names
}()

func keyMsg(word string) tea.KeyMsg {
	if key, ok := namedKeys[word]; ok && key == tea.KeySpace {
		return tea.KeyMsg{Type: key, Runes: []rune{' '}}
	} else if ok {
		return tea.KeyMsg{Type: key}
	}
	return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(word)}
}

// press takes words: the name of a key, or characters that arrive together.
func (d *driver) press(words string) *driver {
	for word := range strings.FieldsSeq(words) {
		d.send(keyMsg(word))
	}
	return d
}

func (d *driver) sees(texts ...string) *driver {
	d.t.Helper()
	screen := d.m.View()
	for _, text := range texts {
		if !strings.Contains(screen, text) {
			d.t.Fatalf("the screen lacks %q:\n%s", text, screen)
		}
	}
	return d
}

func (d *driver) lacks(text string) *driver {
	d.t.Helper()
	if screen := d.m.View(); strings.Contains(screen, text) {
		d.t.Fatalf("the screen shows %q:\n%s", text, screen)
	}
	return d
}

// sent checks the commands since it was last called.
func (d *driver) sent(want ...monitor.Command) *driver {
	d.t.Helper()
	if !reflect.DeepEqual(d.commands, want) {
		d.t.Fatalf("commands: got %+v, want %+v\n%s", d.commands, want, d.m.View())
	}
	d.commands = nil
	return d
}

// scenes are the keys that lead to each thing that the console can show.
var scenes = []struct{ name, keys string }{
	{"coverage", "1"},
	{"coverage-inspect", "/ 4.1M enter ++++++++ enter"},
	{"endpoints", "2"},
	{"endpoint", "2 jj enter"},
	{"endpoint-errors", "2 jj enter n"},
	{"dead", "3"},
	{"dead-confirm", "3 space space d"},
	{"dead-detail", "3 enter"},
	{"benchmark", "4"},
	{"data", "5"},
	{"data-snapshots", "5 nnn left"},
	{"data-anomalies", "5 N"},
	{"wallets", "6"},
	{"wallet", "6 enter"},
	{"wallet-correct", "6 enter nn e"},
	{"log", "7 k"},
	{"data-provider", "5 n enter t"},
	{"explore", "8"},
	{"explore-validators", "8 N"},
	{"explore-validator", "8 N enter"},
	{"explore-block", "8 jjjj enter"},
	{"explore-transaction", "8 n enter jjjj right j right"},
	{"explore-address", "8 n enter enter"},
	{"explore-rows", "8 nn enter / cu>1000 enter"},
	{"prompt", "/ 12x enter"},
	{"help", "?"},
	{"command-line", ": e tab"},
	{"quitting", "q"},
	{"stopping", "q y"},
}
