package outline

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
)

// Outcome shows by glyph, word and colour how a transaction ended.
func Outcome(r monitor.TxResult) draw.Line {
	if r.Code == 0 {
		return draw.Good.S("✓ succeeded")
	}
	return draw.Bad.S(strings.TrimSpace(fmt.Sprintf("✕ failed with code %d %s", r.Code, r.Codespace)))
}

// Fee lists a transaction's fee by denom.
func Fee(r monitor.TxResult) string {
	var amounts map[string]string
	_ = json.Unmarshal(r.Fee, &amounts) // an entry that is no transaction has none
	var coins []string
	for _, denom := range slices.Sorted(maps.Keys(amounts)) {
		coins = append(coins, amounts[denom]+" "+denom)
	}
	if coins == nil {
		return "none"
	}
	return strings.Join(coins, ", ")
}

// Gas gives what was used of what was allowed.
func Gas(r monitor.TxResult) string { return format.Int(r.GasUsed) + " of " + format.Int(r.GasWanted) }

// Time gives a block's time to the second.
func Time(t time.Time) string {
	if t.IsZero() {
		return format.Unknown
	}
	return t.UTC().Format(time.DateTime)
}

// Deed says in a few words what a transaction did: its first message, or else the rows that it made.
func Deed(tx monitor.TxSummary) draw.Line {
	r := tx.Result
	switch {
	case r == nil:
		return Stored(tx.Stored)
	case r.Type == "":
		return draw.Dim.S(format.Count(r.Messages, "message"))
	case r.Messages > 1:
		return draw.Cat(draw.Plain.S(ShortType(r.Type)), draw.Dim.F(" +%d", r.Messages-1))
	}
	return draw.Plain.S(ShortType(r.Type))
}

// Stored lists counts of rows.
func Stored(counts []monitor.RowCount) draw.Line {
	var parts []draw.Line
	for _, c := range counts {
		parts = append(parts, draw.Cat(draw.Plain.S(format.Int(c.Rows)), draw.Dim.S(" "+c.Table)))
	}
	return draw.Dots(parts...)
}
