package ui

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

func attached(_ *fake, o *Options) { o.Stop = nil }

func TestTabsAnswerToDigitsAndCycle(t *testing.T) {
	d := drive(t).sees("[1 Coverage]")
	d.press("5").sees("[5 Data]").press("tab ]").sees("[7 Log]").press("tab").sees("[8 Explore]").press("tab").sees("[1 Coverage]")
	d.press("[ shift+tab").sees("[7 Log]")
}

func TestTheTabBarKeepsItsNamesAt80Columns(t *testing.T) {
	drive(t, func(f *fake, _ *Options) { f.Now.Dead.Permanent = 100_000 }).sees("[1 Coverage]", "3 Dead·99+", "7 Log", "8 Explore")
}

func TestAWalletsOnlyProcessOpensOnItsTab(t *testing.T) {
	d := drive(t, func(f *fake, _ *Options) { f.Now.Process.Blocks = false }).sees("[6 Wallets]")
	d.press("1").tick()
	d.sees("This process indexes no blocks")
}

func TestMergedKeysAreSeparatedButAPasteIsNot(t *testing.T) {
	d := drive(t).press("6jjj").sees("4 of 50")
	d.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("q"), Paste: true})
	d.press("/")
	d.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("q7\x1b"), Paste: true})
	d.sees("Filter: q7")
	d.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("2"), Alt: true}) // esc, then 2
	d.sees("[2 Endpoints]").sent()
	if d.stops != 0 {
		t.Error("a pasted or typed q stopped indexing")
	}
}

func TestQuittingShowsTheDrainAndAgainCancels(t *testing.T) {
	d := drive(t).press("q y").sees("draining", "Basalt is stopping", "29 requests in flight").press("ctrl+c")
	if d.stops != 2 || len(d.messages) != 0 {
		t.Errorf("%d stops and %v: the console must stay until the work has ended", d.stops, d.messages)
	}
}

func TestQClosesTheHelpWithoutStopping(t *testing.T) {
	if d := drive(t).press("? q").lacks("Zoom in").sees("q stop"); d.stops != 0 {
		t.Error("closing the help stopped indexing")
	}
}

func TestNoKeyActsBehindTheStopDialog(t *testing.T) {
	if d := drive(t).press("3 j q y d P / : q").sent(); d.stops != 2 {
		t.Errorf("%d stops, want 2", d.stops)
	}
}

func TestQuittingAnAttachedViewOnlyClosesIt(t *testing.T) {
	d := drive(t, attached).sees("attached", "q detach").press("ctrl+z q").sent()
	if !slices.Equal(d.messages, []tea.Msg{tea.SuspendMsg{}, tea.QuitMsg{}}) {
		t.Errorf("got %v", d.messages)
	}
}

func TestSuspendingTheIndexerIsRefused(t *testing.T) {
	if d := drive(t).press("ctrl+z").sees("P pauses it safely"); len(d.messages) != 0 {
		t.Errorf("got %v", d.messages)
	}
}

func TestPauseAndResume(t *testing.T) {
	d := drive(t).press("P").sent(monitor.Command{Op: monitor.Pause}).sees("✓ Done: pause.")
	d.Now.State = monitor.Paused
	for range 5 {
		d.tick()
	}
	d.lacks("Done: pause").sees("‖ paused", "P resumes").press("7 P").sent(monitor.Command{Op: monitor.Resume})
}

func TestCommandsWaitTheirTurnVisibly(t *testing.T) {
	d := drive(t).press("2")
	d.m.press(keyMsg("d"))
	d.m.press(keyMsg("e"))
	d.sees("Working on it")
	if len(d.m.pending) != 1 {
		t.Fatalf("%d commands are out at once", len(d.m.pending))
	}
	d.run(d.m.flush(nil))
	d.sees("Done: enable").sent(monitor.Command{Op: monitor.DisableEndpoint, Endpoint: "pruned"}, monitor.Command{Op: monitor.EnableEndpoint, Endpoint: "pruned"})
}

func TestFreezingHoldsThePictureAndSendsNothing(t *testing.T) {
	d := drive(t).press("p")
	d.Now.Chain.Tip = 5_000_000
	for range 2 * staleAfter {
		d.tick()
	}
	d.sees("frozen").lacks("tip 5,000,000").lacks("old").sent().press("p").sees("tip 5,000,000")
}

func TestAReadOnlyViewRefusesEveryCommand(t *testing.T) {
	d := drive(t, attached, func(f *fake, _ *Options) { f.Now.Process.ReadOnly = true })
	for _, keys := range []string{"1 P", "n f", "2 d", "+", "3 r", "D", "4 s", "a", "5 nnn r", "6 a", "r"} {
		d.m.flash.ticks = 0
		d.press(keys).sees("This view is read-only").sent()
	}
	d.lacks("resync")
}

func TestALostProcessLeavesAStalePictureUntilItReturns(t *testing.T) {
	d := drive(t, attached)
	d.err = errors.New("no answer from Basalt")
	d.tick()
	d.tick()
	d.sees("✕ stale", "This picture is 2 s old", "no answer from Basalt", "61.83 %")
	d.press("P").sees("✕ no answer from Basalt")
	d.err = nil
	d.tick()
	d.lacks("stale").sees("● backfilling")
}

func TestASnapshotThatNeverComesIsStaleToo(t *testing.T) {
	d := drive(t)
	for range staleAfter + 1 {
		d.m.tick()
	}
	d.sees("This picture is 4 s old")
	if len(d.m.pending) != 1 {
		t.Errorf("%d requests are waiting on a silent source, want 1", len(d.m.pending))
	}
}

func TestLoadingAbsentAndFailedLookDifferent(t *testing.T) {
	d := drive(t, func(f *fake, _ *Options) { f.Now.State = monitor.Starting })
	d.m.show(4)
	d.sees("Loading…")
	d.err = fmt.Errorf("the database is %w", monitor.ErrUnavailable)
	d.run(d.m.flush(nil))
	d.sees("○ Nothing to show here", "not available")
	d.err = errors.New("connection reset")
	d.press("5").sees("✕ connection reset", "Trying again")
}

func TestWarningsStayAndTheHelpListsThemAll(t *testing.T) {
	d := drive(t, func(f *fake, _ *Options) {
		f.Now.Warnings = []string{"No node holds 1–339,999.", "The tip has stalled."}
	})
	d.sees("▲ No node holds", "+1 in the help").press("?").sees("▲ The tip has stalled.", "Zoom in", "Quitting stops indexing")
	d.press("G").sees("To the last").press("esc").lacks("Zoom in")
}

func TestTheBenchmarkAloneHasNoOtherTab(t *testing.T) {
	d := drive(t, func(_ *fake, o *Options) { o.BenchmarkOnly = true }).sees("[Benchmark]", "knee at 16").lacks("Coverage")
	d.press("1").sees("Only the benchmark runs here", "knee at 16").press("a").sees("W saves the advice").sent()
}

// Bubble Tea sends whole lines, so a second's cost is the size of those that change.
func TestChartsOnALargeScreenAdvanceEveryThirdSecond(t *testing.T) {
	d := drive(t)
	d.resize(120, 40)
	redraws := 0
	for i := range 9 {
		before := d.m.View()
		d.Now.Rates.BlockHistory = wave(181+i, 1500)[1+i:]
		d.tick()
		if d.m.View() != before {
			redraws++
		}
	}
	if redraws != 3 {
		t.Errorf("%d redraws in 9 s, want 3", redraws)
	}
}

func TestTheSelectedRowIsMarkedWithoutColour(t *testing.T) {
	for _, keys := range []string{"2", "3", "4", "5", "6", "7 k"} {
		if frame := drive(t).press(keys).sees("▸").m.View(); strings.Contains(frame, "\x1b") {
			t.Errorf("after %q there are escapes without colour", keys)
		}
	}
}
