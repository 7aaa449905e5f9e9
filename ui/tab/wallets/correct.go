package wallets

import (
	"math"
	"slices"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/keys"
	"github.com/basalt-indexer/basalt/ui/tab"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// form gathers a correction. The command checks it, so a refused one stays open to be mended.
type form struct {
	about      draw.Line
	wallet     monitor.WalletKey
	correction monitor.Correction
	ignore     string
	fields     []field
	cursor     widget.Cursor
}

// field is typed text or, if it has choices, one of those. Empty leaves a thing as it is.
type field struct {
	name, hint string
	value      *string
	choices    []choice
}

type choice struct{ value, name string }

func choicesOf(values ...string) []choice {
	choices := []choice{{}}
	for _, value := range values {
		choices = append(choices, choice{value, natureName(value)})
	}
	return choices
}

func (f field) chosen() int {
	return slices.IndexFunc(f.choices, func(c choice) bool { return c.value == *f.value })
}

func (t *Tab) beginCorrection() {
	f := &form{}
	c := &f.correction
	if s, ok := under(t, signals, t.ledger.Answer.Signals); ok {
		tokens, _ := moves(s, math.MaxInt)
		f.about = draw.Dots(draw.Dim.S(format.Minute(s.At)), tokens)
		f.wallet, c.Action = s.Holder, s.ID
		legs := []choice{{}}
		for _, leg := range s.Legs {
			if !slices.ContainsFunc(legs, func(c choice) bool { return c.value == leg.ID }) {
				legs = append(legs, choice{leg.ID, leg.Token})
			}
		}
		if len(legs) > 2 {
			f.fields = []field{{"Token", "all of them; a price needs one", &c.Token, legs}}
		}
		f.fields = append(f.fields,
			field{"Price", "dollars for a whole token", &c.Price, nil},
			field{"Nature", "stays " + natureName(s.Nature), &c.Nature, choicesOf("trade", "transfer", "own_transfer", "income")},
			field{"Ignore", "yes keeps it out of the ledger", &f.ignore, choicesOf("yes")})
	} else if p, ok := under(t, positions, t.ledger.Answer.Positions); ok {
		f.about = draw.Cat(draw.Plain.S(format.Quantity(p.Quantity)+" "), draw.Bold.S(p.Token))
		f.wallet, c.Token = p.Holder, p.ID
		f.fields = []field{
			{"Spam", "yes keeps the token out of the ledger", &c.Spam, choicesOf("yes", "no")},
			{"Opening cost", "dollars for all of its opening lot", &c.Cost, nil},
			{"Acquired", "that lot's date, as YYYY-MM-DD", &c.Acquired, nil},
		}
	} else {
		t.env.Refuse("Choose a position or a signal to correct; n goes to the next panel.")
		return
	}
	f.fields = append(f.fields, field{"Note", "why", &c.Note, nil})
	t.form = f
}

func (t *Tab) fillIn(action keys.Action) {
	f := t.form
	at := f.fields[f.cursor.Index]
	switch {
	case action == keys.Back:
		t.form = nil
	case action == keys.Apply:
		f.correction.Ignore = f.ignore != ""
		t.env.Do(monitor.Command{Op: monitor.CorrectWallet, Wallet: f.wallet, Correction: f.correction}, func(monitor.Result) {
			if t.form == f {
				t.form = nil
			}
		})
	case action != keys.Mark:
		f.cursor.Move(action, len(f.fields))
	case at.choices != nil:
		*at.value = at.choices[(at.chosen()+1)%len(at.choices)].value
	default:
		t.env.Ask(tab.Prompt{Label: at.name, Placeholder: at.hint, Initial: *at.value, Accept: func(text string) error {
			*at.value = text
			return nil
		}})
	}
}

func (f *form) view(w, h int) draw.Block {
	w = min(w-4, 64)
	lines := draw.Block{f.about, nil}
	for i, field := range f.fields {
		value := draw.Bold.S(*field.value)
		if *field.value == "" {
			value = draw.Dim.S(field.hint)
		} else if field.choices != nil {
			value = draw.Bold.S(field.choices[field.chosen()].name)
		}
		lines = append(lines, widget.Row(draw.Cat(draw.Plain.S(field.name).Left(14), value), w-4, i == f.cursor.Index))
	}
	panel := draw.Panel{Title: draw.Bold.S("Correct"), Foot: draw.Dim.S("It outlasts a reindex, and can be undone."), Focused: true}
	return panel.Around(w, min(len(lines)+3, h), lines)
}

func (t *Tab) undo() {
	c, ok := under(t, corrections, t.ledger.Answer.Corrections)
	if !ok {
		t.env.Refuse("Choose one under Corrections to undo; n goes to the next panel.")
		return
	}
	t.env.Confirm("Undo this correction?", c.Text, func() {
		t.env.Do(monitor.Command{Op: monitor.UndoCorrection, Wallet: c.Holder, Correction: monitor.Correction{ID: c.ID}})
	})
}
