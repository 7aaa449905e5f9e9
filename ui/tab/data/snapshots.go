package data

import (
	"slices"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/widget"
)

func countSlots(s monitor.Snapshotter, state monitor.SlotState) (n int) {
	for _, slot := range s.Slots {
		if slot.State == state {
			n++
		}
	}
	return n
}

// selectedSlot gives the snapshotter under the cursor, and the index of its date,
// or -1 for none. Until a date is chosen, that is the first failed one or the newest.
func (t *Tab) selectedSlot() (monitor.Snapshotter, int) {
	if t.rows(snapshots) == 0 {
		return monitor.Snapshotter{}, -1
	}
	s := t.data.Answer.Snapshotters[t.cursors[snapshots].Index]
	if i := slices.IndexFunc(s.Slots, func(slot monitor.Slot) bool { return slot.Date == t.slot }); i >= 0 {
		return s, i
	}
	if i := slices.IndexFunc(s.Slots, func(slot monitor.Slot) bool { return slot.State == monitor.SlotFailed }); i >= 0 {
		return s, i
	}
	return s, len(s.Slots) - 1
}

func (t *Tab) stepSlot(by int) {
	if s, i := t.selectedSlot(); i >= 0 {
		t.slot = s.Slots[min(max(i+by, 0), len(s.Slots)-1)].Date
	}
}

func (t *Tab) retry() {
	s, i := t.selectedSlot()
	switch {
	case t.focus != snapshots:
		t.env.Refuse("Choose a date in the Snapshots panel first; n goes to the next panel.")
	case i < 0:
		t.env.Refuse("There is no snapshot date yet.")
	case s.Slots[i].State == monitor.SlotRunning:
		t.env.Refuse("%s for %s is being taken now.", s.Name, s.Slots[i].Date)
	default:
		t.slot = s.Slots[i].Date
		t.env.Do(monitor.Command{Op: monitor.RetrySnapshot, Snapshotter: s.Name, Date: s.Slots[i].Date})
	}
}

func dot(state monitor.SlotState) draw.Line {
	switch state {
	case monitor.SlotOK:
		return draw.Good.S("●")
	case monitor.SlotRunning:
		return draw.Accent.S("◐")
	case monitor.SlotFailed:
		return (draw.Bad | draw.Bold).S("✕")
	default:
		return draw.Dim.S("○")
	}
}

func (t *Tab) snapshotPanel(box draw.Panel, w, h int) draw.Block {
	if t.rows(snapshots) == 0 {
		return box.Draw(w, h, draw.Block{draw.Dim.S("No snapshotter runs here."), draw.Dim.S("See snapshotters.handlers in the config.")}.Centre)
	}
	chosen, at := t.selectedSlot()
	box.Note = draw.Dim.F("last run %s · next %s", format.Since(chosen.LastRunAt, t.env.Now()), format.Since(chosen.NextRunAt, t.env.Now()))
	for _, state := range []monitor.SlotState{monitor.SlotOK, monitor.SlotRunning, monitor.SlotMissing, monitor.SlotFailed} {
		box.Status = draw.Join(draw.Space(2), box.Status, draw.Cat(dot(state), draw.Dim.F(" %s", state)))
	}
	return box.Draw(w, h, func(w, h int) draw.Block {
		const nameWidth, countWidth = 19, 6
		var out draw.Block
		from, to := t.cursors[snapshots].Window(t.rows(snapshots), max(h-2, 1))
		for _, s := range t.data.Answer.Snapshotters[from:to] {
			name, cursor := draw.Plain.S("  "+s.Name), -1
			if s.Name == chosen.Name && t.focus == snapshots {
				name, cursor = (draw.Accent | draw.Bold).S("▸ "+s.Name), at
			}
			done := draw.Dim.F("%d/%d", countSlots(s, monitor.SlotOK), len(s.Slots))
			out = append(out, draw.Spread(draw.Cat(name.Left(nameWidth), dots(s.Slots, cursor, w-nameWidth-countWidth)), done, w))
		}
		if at < 0 {
			return out
		}
		if h > len(out)+2 {
			out = append(out, nil)
		}
		return append(out, t.slotLine(chosen.Slots[at]).Wrap(w)...)
	})
}

// dots shows the newest dates that fit, or older ones if the cursor is there,
// and brackets the one at the cursor.
func dots(slots []monitor.Slot, cursor, w int) draw.Line {
	fit := max((w-1)/2, 1)
	from := max(len(slots)-fit, 0)
	if cursor >= 0 {
		from = min(from, cursor)
	}
	line := draw.Space(1)
	for _, slot := range slots[from:min(from+fit, len(slots))] {
		line = draw.Cat(line, dot(slot.State), draw.Space(1))
	}
	if x := 2 * (cursor - from); cursor >= 0 {
		line = line.Put(x, draw.Accent.S("[")).Put(x+2, draw.Accent.S("]"))
	}
	return line
}

func (t *Tab) slotLine(slot monitor.Slot) draw.Line {
	parts := []draw.Line{draw.Bold.S(slot.Date), draw.Cat(dot(slot.State), draw.Plain.F(" %s", slot.State))}
	if slot.Height > 0 {
		parts = append(parts, draw.Dim.S("height "+format.Int(slot.Height)))
	}
	parts = append(parts, draw.Warn.S(slot.Reason))
	if slot.State == monitor.SlotFailed && t.focus == snapshots && !t.env.Process.ReadOnly {
		parts = append(parts, widget.Key("r", "retries"))
	}
	return draw.Join(draw.Space(2), parts...)
}
