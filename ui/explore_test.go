package ui

import (
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

func (d *driver) askedForRows(want monitor.RowQuery) *driver {
	d.t.Helper()
	if d.rowQuery != want {
		d.t.Fatalf("asked for %+v, want %+v", d.rowQuery, want)
	}
	return d
}

func TestEnterLeadsOnAndEscLeadsBack(t *testing.T) {
	for _, prepare := range []func(*fake, *Options){func(*fake, *Options) {}, paymentsAlone} {
		d := drive(t, prepare).press("8 enter").sees("Explore › block 4,912,340", "2 transactions")
		d.press("j enter").sees("› tx "+fixtureHash(0, 1)[:10], "relay_payments", fixtureHash(0, 1))
		d.press("enter").sees("╭ "+fixtureAddress(1), "1 of")
		d.press("esc b").sees("Block 4,912,340").press("left").sees("Block 4,912,339")
		d.press("esc esc").sees("2 of 2").press("esc").sees("▸ Blocks").lacks("›")
	}
}

func TestNewBlocksArriveUntilTheCursorMoves(t *testing.T) {
	d := drive(t).press("8").sees("● live")
	arrive := func(height int64) {
		d.Rowed.Headers = slices.Insert(d.Rowed.Headers, 0, monitor.BlockSummary{Height: height, Time: now})
		d.tick()
	}
	arrive(tip + 1)
	d.sees("▸  4,912,341").press("j")
	arrive(tip + 2)
	d.sees("▸  4,912,340", "held").lacks("4,912,342").press("G G").sees("152 of 152").press("g").tick()
	d.sees("▸  4,912,342")
}

func TestFind(t *testing.T) {
	d := drive(t).press("8 / 4,912,336 enter").sees("Block 4,912,336", "5/6  without Obsidian")
	d.press("/ 7 enter").sees("not indexed").lacks("Trying again")
	last := d.Rowed.Txs[len(d.Rowed.Txs)-1]
	d.press("/ 0x"+strings.ToLower(last.Hash)+" enter").sees("Transaction", last.Hash)
	d.press("/ " + fixtureHash("none") + " enter").sees("No stored transaction has this hash")
	d.press("enter").askedForRows(monitor.RowQuery{Table: "chain_blocks", Filter: "hash=" + fixtureHash("none")})
	d.press("esc / " + last.Hash[1:] + " enter").sees("this has 63").press("esc / " + fixtureAddress(2) + " enter").sees("MsgDelegate")
}

func TestASearchStopsWhenItIsLeft(t *testing.T) {
	d := drive(t).press("8 / " + fixtureHash("none"))
	d.m.press(keyMsg("enter"))
	d.m.press(keyMsg("esc"))
	d.run(d.m.flush(nil))
	d.tick()
	if d.searches != 1 {
		t.Errorf("%d pages were searched", d.searches)
	}
}

func TestTheTreeFolds(t *testing.T) {
	d := drive(t).press("8 n enter").sees("MsgRelayPayment", "relays   [2]  spec_id", "not decoded: unknown type").lacks("0  spec_id")
	d.press("jjjj right").sees("0  spec_id", "spec_id NEAR").press("+").sees("latency  1.0").press("jjjjjjjjj")
	d.press("enter").sees("▸ │ │ │ │ ▾ sig", "│ c2ln").press("c")
	if want := base64.StdEncoding.EncodeToString([]byte(strings.Repeat("c2ln", 60))); !strings.Contains(d.clipboard.String(), want) {
		t.Errorf("copied %q", &d.clipboard)
	}
	d.press("left left left").sees("▸ │ │ │ › 0  spec_id").press("-").sees("▸ › Messages", "2 of 4")
}

func TestAFoldedListShowsWhatItHolds(t *testing.T) {
	d := drive(t, func(f *fake, _ *Options) {
		f.Rowed.Tx.Messages = []monitor.Message{{Type: "/a.Propose", Body: json.RawMessage(
			`{"coins":[{"denom":"stake","amount":"7"}],"inner":[{"@type":"/a.MsgSend","to":"x"},{"@type":"/b.MsgVote","id":"1"}]}`)}}
	})
	d.press("8 n enter").sees("[1]  denom stake  amount 7", "[2]  0 MsgSend  1 MsgVote")
}

func TestAnOlderBlockShowsItsDate(t *testing.T) {
	week, years := now.AddDate(0, 0, -7), now.AddDate(-2, 0, 0)
	d := drive(t, func(f *fake, _ *Options) { f.Rowed.Headers[1].Time, f.Rowed.Headers[2].Time = week, years })
	d.press("8").sees("4,912,339  "+week.Format("2 Jan "), "4,912,338  "+years.Format("Jan 2006"))
}

func TestMissedBlocksAreCountedAmongThoseThatAreStored(t *testing.T) {
	d := drive(t, func(f *fake, _ *Options) {
		f.Rowed.Votes.Validators[0].Marks = strings.Repeat(string(monitor.MarkUnknown), 196) + "++-+"
	})
	d.press("8 N enter").sees("75.0 %", "1 of the last 4")
}

func TestAHugeOrDeepBodyStaysUsable(t *testing.T) {
	d := drive(t, func(f *fake, _ *Options) {
		f.Rowed.Tx.Messages = []monitor.Message{
			{Type: "/a.Long", Body: json.RawMessage(`{"code":"` + strings.Repeat("é", 400_000) + `"}`)},
			{Type: "/a.Deep", Body: json.RawMessage(strings.Repeat("[", 5000) + "1" + strings.Repeat("]", 5000))},
			{Type: "/a.Large", Bytes: 5 << 20, Abridged: true, Body: json.RawMessage(`{"\u001b[8m":"\u001b]0;x\u0007\u009b"}`)},
		}
	})
	d.press("8 n enter").sees("abridged from 5 MiB", "[8m", "]0;x").lacks("\x1b").lacks("\u009b").press("jjj c").sees("too long for the clipboard").press("enter").fits()
	d.press("g j + G").fits()
}

func TestRowsArePagedAndFiltered(t *testing.T) {
	d := drive(t).press("8 nn enter").sees("relay_payments", "more columns →", "1 of 100+").lacks("tx_hash  ")
	d.press("G").askedForRows(monitor.RowQuery{Table: "relay_payments", After: "100"})
	d.press("/ bad=1 enter").sees(`no column "bad"`).lacks("Trying again")
	d.press("/ ctrl+u cu>5 enter s n").askedForRows(monitor.RowQuery{Table: "chain_blocks", Filter: "cu>5", Ascending: true})
	d.press("lllllll").sees("← 7", "tx_hash  ").press("enter").sees("Transaction").press("esc esc").sees("▸ Tables")
}

func TestALongListKeepsOnlyWhatIsNear(t *testing.T) {
	d := drive(t, func(f *fake, _ *Options) { f.Rowed.Table.Items = slices.Repeat(f.Rowed.Table.Items[:1], 10_500) })
	d.press("8 nn enter")
	for range 105 {
		d.press("G")
	}
	d.sees("10,500 of 10,500").press("g").sees("1 of 100+")
}

func TestValidatorsLeadToWhatTheyMissed(t *testing.T) {
	d := drive(t).press("8 N").sees("▸ Obsidian", "▁▁▁", "82.0 %", "100 %").press("enter").sees("36 of the last 200", "5,630 signed, 36 missed")
	d.press("jj enter j enter").sees("Block 4,912,295")
	d.press("esc b").askedForRows(monitor.RowQuery{Table: "chain_blocks", Filter: "proposer=" + fixtureHash("Obsidian")[:40]})
	drive(t, paymentsAlone).press("8 N").sees("No signatures are stored", "-tables")
}

func TestCoverageLeadsToRowsAndLetters(t *testing.T) {
	d := drive(t).press("/ 4912000-4912100 enter o").sees("[8 Explore]").askedForRows(monitor.RowQuery{Table: payments, Filter: "4912000-4912100"})
	d.press("esc").sees("[1 Coverage]").press("d").sees("no dead letter in")
	letter := d.Heights[0].Disjoint().Dead[0]
	d.press("/ "+letter.Head(1).String()+" enter o").sees("[3 Dead", "/"+letter.Head(1).String(), "1 dead letter ").press("esc").sees("[1 Coverage]")
	d.press("3").lacks("/" + letter.Head(1).String()).press("esc").sees("[3 Dead")
}

func TestAProviderOpensItsOwnChart(t *testing.T) {
	d := drive(t).press("5 n").sees("Flint Nodes").press("enter").sees("╭ Flint Nodes", "60 days", "Its chains")
	d.press("t").sees("week of 2026-03-09", "9 weeks").press("t left").sees("February 2026", "3 months")
	d.press("o").askedForRows(monitor.RowQuery{Table: "relay_payments", Filter: "provider=" + d.Stored.TopProviders[0].Name})
	d.press("esc n").sees("╭ ETH1", "Its providers").press("esc").sees("Monthly", "5 months")
}

func TestProposersAreWholeWhereAllPanelsFirstFit(t *testing.T) {
	d := drive(t)
	d.resize(120, 40)
	d.press("8").sees("Transactions in each block", "proposer", "Obsidian  ", "✓ Msg").fits()
}
