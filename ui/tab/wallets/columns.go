package wallets

import (
	"cmp"
	"math"
	"strconv"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// column is one of a list of wallets or owners. Those of numbers sort the greatest first.
type column struct {
	widget.Column
	sort monitor.WalletSort
	// cell is given the column's least width.
	cell func(row monitor.Wallet, w int, now time.Time) draw.Line
}

func plain(cell func(monitor.Wallet) draw.Line) func(monitor.Wallet, int, time.Time) draw.Line {
	return func(row monitor.Wallet, _ int, _ time.Time) draw.Line { return cell(row) }
}

const (
	shortAddress, wholeAddress = 11, 44
	stateWidth                 = 13
)

var (
	ownerColumn = column{widget.Column{Title: "owner", Width: 8, Grow: 1}, monitor.ByOwner,
		plain(func(w monitor.Wallet) draw.Line { return draw.Plain.S(w.Owner) })}
	stateColumn = column{widget.Column{Title: "state", Width: stateWidth}, monitor.ByState,
		func(row monitor.Wallet, w int, _ time.Time) draw.Line { return stateLabel(row.State).Slice(0, w) }}
	actionsColumn = column{widget.Column{Title: "actions", Width: 8, Right: true, Drop: 3}, monitor.ByActions,
		plain(func(w monitor.Wallet) draw.Line { return draw.Plain.S(format.Int(w.Actions)) })}
	valueColumn = column{widget.Column{Title: "value ", Width: 11, Right: true}, monitor.ByValue,
		plain(func(w monitor.Wallet) draw.Line { return draw.Cat(draw.Bold.S(brief(w.Value)), mark(w.Unpriced > 0)) })}
	unrealizedColumn = column{widget.Column{Title: "unrealised", Width: 11, Right: true}, monitor.ByUnrealized,
		plain(func(w monitor.Wallet) draw.Line {
			return draw.Cat(signed(w.Unrealized, brief), mark(w.Unpriced+w.Uncosted > 0))
		})}
	realizedColumn = column{widget.Column{Title: "realised ", Width: 10, Right: true}, monitor.ByRealized,
		plain(func(w monitor.Wallet) draw.Line { return draw.Cat(signed(w.Realized, brief), doubtMark(w)) })}

	walletColumns = []column{
		{widget.Column{Title: "wallet", Width: shortAddress}, monitor.ByAddress,
			func(row monitor.Wallet, w int, _ time.Time) draw.Line { return abbreviate(row.Address, w) }},
		{widget.Column{Title: "label", Width: 9, Grow: 1, Drop: 4}, monitor.ByLabel,
			plain(func(w monitor.Wallet) draw.Line { return draw.Plain.S(w.Label) })},
		{widget.Column{Title: "owner", Width: 8, Grow: 1, Drop: 5}, monitor.ByOwner, ownerColumn.cell},
		{widget.Column{Title: "chain", Width: 8, Drop: 6}, monitor.ByChain,
			plain(func(w monitor.Wallet) draw.Line { return draw.Dim.S(chainOf(w)) })},
		stateColumn,
		{widget.Column{Title: "checkpoint", Width: 11, Right: true, Drop: 2}, monitor.ByCheckpoint,
			plain(func(w monitor.Wallet) draw.Line { return draw.Plain.S(format.Height(w.Checkpoint)) })},
		{widget.Column{Title: "synced", Width: 10, Right: true, Drop: 1}, monitor.BySyncedAt,
			func(row monitor.Wallet, _ int, now time.Time) draw.Line {
				return draw.Dim.S(format.Since(row.SyncedAt, now))
			}},
		actionsColumn, valueColumn, unrealizedColumn, realizedColumn,
	}
	ownerColumns = []column{
		ownerColumn,
		{widget.Column{Title: "wallets", Width: 8, Right: true}, monitor.ByWallets,
			plain(func(w monitor.Wallet) draw.Line { return draw.Plain.S(format.Int(w.Wallets)) })},
		stateColumn, actionsColumn, valueColumn, unrealizedColumn, realizedColumn,
	}
)

// order is which list shows, and how it is sorted.
type order struct {
	owners   bool
	column   int
	reversed bool
}

// code packs an order into the number that a list keeps, and orderOf unpacks it.
func (o order) code() int {
	code := o.column * 4
	if o.reversed {
		code += 2
	}
	if o.owners {
		code++
	}
	return code
}

func orderOf(code int) order {
	return order{owners: code&1 != 0, column: code / 4, reversed: code&2 != 0}
}

func (o order) columns() []column {
	if o.owners {
		return ownerColumns
	}
	return walletColumns
}

func (o order) noun() string {
	if o.owners {
		return "owner"
	}
	return "wallet"
}

func (o order) by() column       { return o.columns()[o.column] }
func (o order) descending() bool { return o.by().Right != o.reversed }

// layOut fits the columns to a table of w cells. The one that is sorted by is marked, and never dropped.
func (o order) layOut(w int) []widget.Column {
	var laid []widget.Column
	for i, c := range o.columns() {
		switch {
		case c.sort == monitor.ByAddress && w >= 150:
			c.Width = wholeAddress
		case c.sort == monitor.ByState && w < 110 && !o.owners && i != o.column:
			c.Title, c.Width = "", 1
		}
		if i == o.column {
			c.Drop = 0
			c.Title = map[bool]string{false: "▴", true: "▾"}[o.descending()] + c.Title
		}
		laid = append(laid, c.Column)
	}
	return laid
}

func cellsOf(row monitor.Wallet, columns []column, laid []widget.Column, now time.Time) []draw.Line {
	cells := make([]draw.Line, len(columns))
	for i, c := range columns {
		cells[i] = c.cell(row, laid[i].Width, now)
	}
	return cells
}

// chainOf falls back on the id, which is all that a process of an earlier release gives.
func chainOf(w monitor.Wallet) string { return cmp.Or(w.ChainName, w.Chain) }

// abbreviate keeps both ends of an address, which is how people tell them apart.
func abbreviate(address string, w int) draw.Line {
	line := draw.Plain.S(address)
	if n := line.Width(); n > w {
		return draw.Cat(line.Slice(0, w-5), draw.Dim.S("…"), line.Slice(n-4, n))
	}
	return line
}

func stateLabel(s monitor.WalletState) draw.Line {
	switch s {
	case monitor.WalletSynced:
		return draw.Good.F("● %s", s)
	case monitor.WalletSyncing:
		return draw.Accent.F("◐ %s", s)
	case monitor.WalletFailed:
		return draw.Bad.F("✕ %s", s)
	case monitor.WalletBlacklisted:
		return draw.Violet.F("▲ %s", s)
	default:
		return draw.Dim.F("○ %s", s)
	}
}

// mark stands beside a total that leaves something out.
func mark(doubted bool) draw.Line {
	if doubted {
		return draw.Warn.S("*")
	}
	return draw.Space(1)
}

// doubtMark is ! if movements are missing, and * for any lesser doubt.
func doubtMark(w monitor.Wallet) draw.Line {
	if w.Partial {
		return draw.Bad.S("!")
	}
	return mark(w.Doubts != "")
}

// doubts explains a wallet's marks.
func doubts(w monitor.Wallet) draw.Line {
	if w.Doubts == "" {
		return nil
	}
	return draw.Cat(doubtMark(w), draw.Warn.S(" "+w.Doubts))
}

// approximate is exact enough to place a dot or to shorten a figure. An unknown is NaN.
func approximate(usd monitor.Decimal) float64 {
	v, err := strconv.ParseFloat(string(usd), 64)
	if err != nil {
		return math.NaN()
	}
	return v
}

// brief writes dollars in at most 9 cells.
func brief(usd monitor.Decimal) string {
	v := approximate(usd)
	sign := "$"
	if v < 0 {
		sign = "-$"
	}
	switch size := math.Abs(v); {
	case size >= 999_999.5:
		return sign + format.Short(size)
	case size >= 999.995:
		return sign + format.Int(int64(math.Round(size)))
	}
	return format.USD(usd)
}

func signed(usd monitor.Decimal, write func(monitor.Decimal) string) draw.Line {
	switch format.Sign(usd) {
	case 1:
		return draw.Good.S("+" + write(usd))
	case -1:
		return draw.Bad.S(write(usd))
	}
	return draw.Dim.S(write(usd))
}

func gain(usd monitor.Decimal) draw.Line { return signed(usd, format.USD) }
