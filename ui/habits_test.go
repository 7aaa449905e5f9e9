package ui

import (
	"errors"
	"fmt"
	"testing"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/ops"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// line types a whole command line.
func (d *driver) line(typed string) *driver {
	d.send(keyMsg(":" + typed))
	return d.press("enter")
}

func TestTheCommandLineReachesTabsAndLookups(t *testing.T) {
	d := drive(t).line("wallets").sees("[6 Wallets]").line("ex").sees("[8 Explore]").line("dead").sees("[3 Dead")
	d.line("4,912,336").sees("Block 4,912,336").line("tx " + fixtureHash(0, 1)).sees("╭ Transaction")
	d.line("rows chain_blocks absent>0").askedForRows(monitor.RowQuery{Table: "chain_blocks", Filter: "absent>0"})
	d.line("cov").line("4.1M").sees("[1 Coverage]", "4,100,000")
	d.line("paus").sees(`nearest is "pause"`).sent().press("esc").line("dead retyr").sees(`"dead retry"`)
}

func TestTheCommandLineGivesOrders(t *testing.T) {
	d := drive(t).line("workers 12").sent(monitor.Command{Op: monitor.SetWorkers, Workers: 12})
	d.line("workers").sees("want workers N").press("esc").line("workers lots").sees("want a whole number").press("esc").sent()
	d.line("dead dismiss").sees("all|FILTER").press("esc").line("dead dismiss all").sees("dead dismiss all?").press("n").sent()
	d.line(`wallet blacklist 0xab -reason "too busy" evm:1`).press("y")
	d.sent(monitor.Command{Op: monitor.BlacklistWallet, Wallet: monitor.WalletKey{Address: "0xab", Chain: "evm:1"}, Reason: "too busy"})
	for _, action := range ops.Actions {
		d.send(keyMsg(":" + action.Name))
		d.sees(action.Summary[:12]).press("esc")
	}
	drive(t, attached, func(f *fake, _ *Options) { f.Now.Process.ReadOnly = true }).line("pause").sees("read-only").sent()
}

func TestTabCompletes(t *testing.T) {
	d := drive(t).press(": endp").sees("Go to the Endpoints tab", "endpoint probe NAME").press("tab tab").sees(":endpoint disable ▏")
	d.press("a tab").sees(":endpoint disable archive-1▏").press("enter").sent(monitor.Command{Op: monitor.DisableEndpoint, Endpoint: "archive-1"})
	d.press(": ro tab shift+tab").sees(":rows chain_addresses▏").press("enter").askedForRows(monitor.RowQuery{Table: "chain_addresses"})
}

func TestQLeadsBackFromEveryDetail(t *testing.T) {
	for _, keys := range []string{"1 enter", "2 enter", "3 enter", "5 enter", "6 enter", "8 enter"} {
		d := drive(t, attached).press(keys[:1])
		list := d.m.View()
		d.press(keys[1:]).sees("q back").press("q")
		if d.m.View() != list || len(d.messages) > 0 {
			t.Errorf("after %s q there is %v and\n%s", keys, d.messages, d.m.View())
		}
	}
}

func TestQAsksBeforeItStops(t *testing.T) {
	d := drive(t).press("q").sees("Stop indexing?").lacks("detach").press("q").lacks("Stop indexing?").press("q d").sees("cannot move")
	d.press("q y").sees("Basalt is stopping")
	if d.stops != 1 {
		t.Errorf("%d stops", d.stops)
	}
	refusal := errors.New("the settings no longer load")
	d = drive(t, func(_ *fake, o *Options) { o.Detach = func() error { return refusal } })
	d.press("q").sees("d detach").press("d").sees("Not detached: the settings")
	refusal = nil
	d.press("q d").sees("moving to the background")
	if d.stops != 0 {
		t.Errorf("%d stops", d.stops)
	}
}

func manyHandlers(f *fake, _ *Options) {
	for i := range 23 {
		c, h := f.Heights[0], f.Now.Handlers[0]
		c.Handler = fmt.Sprintf("%s_%d", []string{"bank_transfers", "lava_stakes", "ibc_packets"}[i%3], i)
		h.Name = c.Handler
		f.Heights, f.Now.Handlers = append(f.Heights, c), append(f.Now.Handlers, h)
	}
}

func TestManyHandlersGetALineEachAndAFilter(t *testing.T) {
	d := drive(t, manyHandlers).sees("handler 1 of 24", "ibc_packets_14").press("pgdown pgdown").sees("▸ lava_stakes_22")
	d.press("F stakes enter").sees("▸ lava_stakes_22", "/stakes", "lava_stakes_1 ").lacks("ibc_").press("enter").sees("handler  lava_stakes_22")
	d.press("F x enter").sees("No handler matches").press("esc esc").sees("ibc_").fits()
	d.resize(160, 48)
	d.sees(payments, "lava_stakes_22", "blocks/s").fits()
}

func TestAnAxisHoldsTheValueInItsTitle(t *testing.T) {
	d := drive(t, func(f *fake, _ *Options) {
		f.Now.Rates.Blocks = 177_000
		f.Now.Endpoints[0].Load.PerSec, f.Now.Endpoints[0].Load.P99 = 37_000, 28_000
	})
	d.resize(160, 48)
	d.sees("177,000", "200k┤").press("2 enter").sees("37,000", "40k┤", "30k┤")
}

func TestTheCommandLineOrdersLongTasksAndCorrections(t *testing.T) {
	d := drive(t).line("verify -sample 50").sent(monitor.Command{Op: monitor.Verify, Sample: 50})
	d.line("verify -repair -from 1,000").sees("verify -repair -from 1,000?").press("y")
	d.sent(monitor.Command{Op: monitor.Verify, Repair: true, Heights: span.Range{From: 1000}})
	d.line("verify -from 2025-01-31 -to 900").sent(monitor.Command{Op: monitor.Verify, FromDate: "2025-01-31", Heights: span.Range{To: 900}})
	d.line("reindex -from soon").sees("want a height").press("esc").line("reindex -from 5 -to 9").press("y")
	d.sent(monitor.Command{Op: monitor.Reindex, Heights: span.Range{From: 5, To: 9}})
	d.line("wallet rebuild all").press("y").sent(monitor.Command{Op: monitor.RebuildWallets, AllWallets: true})
	d.line("wallet undo 7").sent(monitor.Command{Op: monitor.UndoCorrection, Correction: monitor.Correction{ID: 7}})
	d.line("wallet correct 0xab -action 12 -ignore")
	d.sent(monitor.Command{Op: monitor.CorrectWallet, Wallet: monitor.WalletKey{Address: "0xab"}, Correction: monitor.Correction{Action: "12", Ignore: true}})
}
