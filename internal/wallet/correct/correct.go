// Package correct turns a correction, as an operator types it, into the rows that the store keeps.
package correct

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/cockroachdb/apd/v3"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/text"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
	"github.com/basalt-indexer/basalt/internal/wallet/syncer"
)

// MaxNote is the most characters in a correction's note.
const MaxNote = 1000

// Apply stores what was typed and derives the wallet again, all or nothing. It returns a
// correction for each thing set and each action concerned. Bad input is a monitor.ErrInvalid.
func Apply(ctx context.Context, tables *store.Store, key store.Key, typed monitor.Correction) (made []store.Correction, err error) {
	wanted, err := parse(typed)
	if err != nil {
		return nil, monitor.Classed(monitor.ErrInvalid, err)
	}
	if _, err := tables.Wallet(ctx, key); err != nil {
		return nil, err
	}
	err = tables.Edit(ctx, key, func(e *store.Edit) error {
		f := finder{edit: e, typed: typed}
		for _, c := range wanted {
			aimed, err := f.aim(ctx, c, made)
			if err != nil {
				return err
			}
			made = append(made, aimed...)
		}
		return e.Correct(ctx, made)
	})
	return made, err
}

// parse returns the corrections that were typed, without their targets.
func parse(typed monitor.Correction) (wanted []store.Correction, err error) {
	if n := utf8.RuneCountInString(typed.Note); n > MaxNote {
		return nil, fmt.Errorf("the note has %d characters: want at most %d", n, MaxNote)
	}
	var problems []error
	want := func(c store.Correction, err error) {
		c.Note = text.Clean(typed.Note)
		wanted = append(wanted, c)
		problems = append(problems, err)
	}
	if typed.Price != "" {
		usd, err := parseDollars("price", typed.Price)
		want(store.Correction{Kind: store.PriceCorrection, USD: usd}, err)
	}
	if typed.Nature != "" {
		nature, err := ledger.ParseNature(typed.Nature)
		want(store.Correction{Kind: store.NatureCorrection, Nature: nature}, err)
	}
	if typed.Cost != "" {
		want(parseCost(typed))
	}
	if typed.Spam != "" {
		spam, err := parseYesNo(typed.Spam)
		want(store.Correction{Kind: store.SpamCorrection, Spam: &spam}, err)
	}
	if typed.Ignore {
		want(store.Correction{Kind: store.IgnoreCorrection}, nil)
	}
	switch {
	case typed.Acquired != "" && typed.Cost == "":
		return nil, errors.New("a date of acquisition goes with a cost: give both")
	case len(wanted) == 0:
		return nil, errors.New("nothing to correct: give a price, a nature, a cost, spam or ignore")
	case typed.Ignore && len(wanted) > 1:
		return nil, errors.New("an ignored action is not booked: give ignore alone")
	}
	return wanted, errors.Join(problems...)
}

func parseCost(typed monitor.Correction) (c store.Correction, err error) {
	c.Kind = store.CostCorrection
	c.USD, err = parseDollars("cost", typed.Cost)
	if err != nil || typed.Acquired == "" {
		return c, err
	}
	acquired, err := syncer.ParseTime("acquired", typed.Acquired)
	if err == nil && acquired.After(time.Now()) {
		err = fmt.Errorf("acquired is %s, which is in the future", typed.Acquired)
	}
	c.Acquired = &acquired
	return c, err
}

var (
	plainDollars = regexp.MustCompile(`^(\d{1,15}(\.\d{0,40})?|\.\d{1,40}|\d(\.\d{1,20})?[eE]-[1-3]?\d)$`)
	// groupedDollars leaves out 1,234, which half the world reads as a little over one.
	groupedDollars = regexp.MustCompile(`^\d{1,3}((,\d{3})+\.\d+|(,\d{3}){2,})$`)
)

func parseDollars(what, typed string) (*apd.Decimal, error) {
	digits := strings.TrimPrefix(strings.TrimSpace(typed), "$")
	if groupedDollars.MatchString(digits) {
		digits = strings.ReplaceAll(digits, ",", "")
	}
	if !plainDollars.MatchString(digits) {
		return nil, fmt.Errorf("the %s is %.40q: want dollars, from 0 and with at most 15 digits before the point, such as 1250.50", what, typed)
	}
	usd, _, err := apd.NewFromString(digits)
	return usd, err
}

func parseYesNo(typed string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(typed)) {
	case "yes", "true":
		return true, nil
	case "no", "false":
		return false, nil
	}
	return false, fmt.Errorf("spam is %.20q: want yes or no", typed)
}
