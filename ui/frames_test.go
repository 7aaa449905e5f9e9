package ui

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

var update = flag.Bool("update", false, "rewrite the golden frames")

func TestGoldenFrames(t *testing.T) {
	skipIfShort(t)
	for _, scene := range scenes {
		t.Run(scene.name, func(t *testing.T) {
			var got strings.Builder
			for _, size := range [][2]int{{80, 24}, {160, 48}} {
				d := drive(t)
				d.resize(size[0], size[1])
				for line := range strings.Lines(d.press(scene.keys).m.View() + "\n\n") {
					got.WriteString(strings.TrimRight(line, " \n") + "\n")
				}
			}
			path := filepath.Join("testdata", scene.name+".txt")
			if *update {
				if err := os.WriteFile(path, []byte(got.String()), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if want, err := os.ReadFile(path); err != nil || string(want) != got.String() {
				t.Errorf("%s differs (%v); if this is right, run go test ./ui -update:\n%s", path, err, &got)
			}
		})
	}
}

// fits checks that the frame is exactly the size of the terminal: Bubble Tea
// would drop the top of a taller one and cut a wider one.
func (d *driver) fits() {
	d.t.Helper()
	frame, w, h := d.m.View(), d.m.width, d.m.height
	lines := strings.Split(frame, "\n")
	if len(lines) != max(h, 1) {
		d.t.Fatalf("%d lines at %dx%d:\n%s", len(lines), w, h, frame)
	}
	for _, line := range lines[:h] {
		if got := ansi.StringWidth(line); got != w {
			d.t.Fatalf("a line of %d cells at %dx%d: %q", got, w, h, line)
		}
	}
}

func TestEverySizeFromNothing(t *testing.T) {
	skipIfShort(t)
	for _, scene := range scenes {
		t.Run(scene.name, func(t *testing.T) {
			t.Parallel()
			d := drive(t).press(scene.keys)
			check := func(w, h int) {
				d.m.width, d.m.height = w, h
				d.fits()
			}
			for w := range 5 {
				for h := range 5 {
					check(w, h)
				}
			}
			for w := range 150 {
				check(w, minHeight+w*7%20)
			}
			for h := range 50 {
				check(minWidth+h*31%100, h)
			}
			check(400, 120)
		})
	}
}

func TestTooSmallSaysBothSizesAndTakesNoOrders(t *testing.T) {
	d := drive(t).press("3")
	d.resize(40, 10)
	d.press("j d").sees("40x10", "60x20").sent()
	d.press("q").sees("Stop indexing?").press("y")
	if d.stops != 1 {
		t.Error("q must still stop")
	}
}

// rewrite passes every value of one kind inside v to change.
func rewrite(v reflect.Value, kind reflect.Kind, change func(reflect.Value)) {
	switch {
	case v.Kind() == reflect.Pointer && !v.IsNil():
		rewrite(v.Elem(), kind, change)
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			rewrite(v.Index(i), kind, change)
		}
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).IsExported() {
				rewrite(v.Field(i), kind, change)
			}
		}
	}
	if v.Kind() == kind {
		change(v)
	}
}

func (f *fake) rewrite(kind reflect.Kind, change func(reflect.Value)) {
	rewrite(reflect.ValueOf(&f.world), kind, change)
	f.setDead(f.Dead)
}

// eachScene shows every scene, small and large, in a world that spoil has changed.
func eachScene(t *testing.T, spoil func(*fake), check func(*driver)) {
	skipIfShort(t)
	for _, scene := range scenes {
		d := drive(t, func(f *fake, _ *Options) { spoil(f) })
		d.m.painter = painter(termenv.ANSI, false)
		d.press(scene.keys)
		for _, size := range [][2]int{{80, 24}, {160, 48}} {
			d.resize(size[0], size[1])
			d.fits()
			check(d)
		}
	}
}

var ownStyles = regexp.MustCompile("\x1b\\[[0-9;]*m")

func TestNoTextCanInjectAnEscape(t *testing.T) {
	const hostile = "\x1b[2J\x1b]0;title\a\x1b[8m\r\n\t\x9b1m\u009b\u202e\x00漢字👩‍👩‍👧"
	eachScene(t, func(f *fake) {
		f.Now.Warnings = []string{"warning"}
		f.rewrite(reflect.String, func(v reflect.Value) { v.SetString(hostile + v.String()) })
	}, func(d *driver) {
		frame := d.m.View()
		steers := func(r rune) bool { return r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) }
		if strings.Contains(frame, "\x1b[8m") || strings.ContainsFunc(ownStyles.ReplaceAllString(frame, ""), steers) {
			t.Fatalf("an escape got through: %q", frame)
		}
		d.sees("[2J") // the text itself is still shown
	})
}

func TestChartsSurviveAnyNumber(t *testing.T) {
	odd := []float64{math.NaN(), math.Inf(1), math.Inf(-1), 0, -5, math.MaxFloat64, math.SmallestNonzeroFloat64, 1e300, 7}
	for _, period := range []int{1, len(odd)} {
		n := 0
		eachScene(t, func(f *fake) {
			f.rewrite(reflect.Float64, func(v reflect.Value) {
				v.SetFloat(odd[n%period])
				n++
			})
		}, func(*driver) {})
	}
	eachScene(t, func(f *fake) { f.rewrite(reflect.Float64, reflect.Value.SetZero) }, func(d *driver) { d.lacks("NaN").lacks("0.0 ms") })
}

func TestEveryListMayBeEmpty(t *testing.T) {
	eachScene(t, func(f *fake) { f.rewrite(reflect.Slice, reflect.Value.SetZero) }, func(*driver) {})
	eachScene(t, func(f *fake) {
		f.world = world{}
		f.setDead(nil)
	}, func(*driver) {})
}

func TestASCIIOnly(t *testing.T) {
	eachScene(t, func(f *fake) { f.Now.Chain.ID = "漢-1" }, func(d *driver) {
		d.m.painter = painter(termenv.Ascii, true)
		d.fits()
		frame := d.sees("??-1").m.View()
		if strings.ContainsFunc(frame, func(r rune) bool { return r > unicode.MaxASCII }) {
			t.Fatalf("not ASCII:\n%s", frame)
		}
		if strings.Count(frame, "?") > 2+strings.Count(painter(termenv.Ascii, false).Paint(d.m.screen()), "?") {
			t.Fatalf("a glyph of ours has no stand-in:\n%s", frame)
		}
	})
}

// Keys come in any order, between resizes and while rows come and go.
func TestRandomUse(t *testing.T) {
	skipIfShort(t)
	words := strings.Fields("1 2 3 4 5 6 7 8 8 b up down left right pgup pgdown g G H L enter esc space + - 0 n N / f d D e E r R w t s x a o c v y p P ? : F tab")
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random, d := rand.New(rand.NewPCG(seed, 0)), drive(t)
			for range 600 {
				switch random.IntN(40) {
				case 0:
					d.resize(55+random.IntN(110), 18+random.IntN(30))
				case 1, 2:
					d.world = newFake(t).world
					d.rewrite(reflect.Slice, func(v reflect.Value) { v.SetLen(min(v.Len(), random.IntN(2*v.Len()+1))) })
					d.tick()
				case 3:
					d.err = []error{nil, nil, monitor.ErrUnavailable}[random.IntN(3)]
					d.tick()
				default:
					d.press(words[random.IntN(len(words))])
				}
			}
			d.fits()
		})
	}
}
