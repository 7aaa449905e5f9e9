package console

import (
	"flag"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/e2e/console/picture"
)

func startDemo(t *testing.T, columns, rows int) *terminal {
	host := newHost(t)
	return openTerminal(t, host, columns, rows).run("basalt demo -data-dir "+host.DataDir).sees("lava-demo-1", "● backfilling")
}

func TestDataAndWalletsInTheDemo(t *testing.T) {
	t.Parallel()
	term := startDemo(t, 160, 48)
	term.press("5").sees(`\d[kMG]? CU`, "lava@", "app.relay_payments", "mv_relay_daily", `supply +(● )+`)
	term.press("n n n G").sees(`▸ supply`, `\[●\]`).press("r").sees(`✓ [\d-]+ is complete`)

	term.press("n n n n n").sees("▸ Providers", `[A-Z][a-z]+ [A-Z]\w+ lava@`)
	term.press("8").sees("✓ Msg", "▇▇▇", "chain_messages")

	term.press("6").sees(`▸ \S+ .*(ethereum|base|solana) +●`, `Signals [1-9]`, `[+-]\$\d`).press("Enter").sees("▸ Positions", `value \$\d`, "prices from", "Open lots", "BUY|SELL|SWAP")
	term.press("r").sees("✓ Queued").press("Enter").types("anot-an-address\r").sees("✕ .*address")
	const address = "0x00000000000000000000000000000000000abcde"
	term.types("a"+address+" evm:1\r").sees("✓ Added").types("/").press("C-u").types("abcde\r").sees("1 wallet ", address)
	term.press("b").sees("Blacklist "+address).press("y").sees("✓ Blacklisted", "1 blacklisted")
	term.press("d").sees("Remove "+address).press("y").sees("✓ Removed", "Nothing matches")
	term.press("q y").sees("equal the simulator's truth", "exit 0")
}

var pictures = flag.String("pictures", "", "the folder that TestCaptures writes to")

func TestCaptures(t *testing.T) {
	if *pictures == "" {
		t.Skip("make captures runs this")
	}
	const columns, rows = 132, 38
	term := startDemo(t, columns, rows)
	screens := map[string]string{}
	capture := func(name string) {
		time.Sleep(3 * time.Second)                                                         // for the tab's data to be fresh
		for before := "none"; before != screens[name]; time.Sleep(100 * time.Millisecond) { // until no frame is half drawn
			before, screens[name] = screens[name], term.tmux("capture-pane", "-p", "-e", "-N")
		}
	}

	time.Sleep(100 * time.Second) // for the charts and the timeline to fill
	term.sees("Dead letters·").press("n n")
	term.sees(`✕ \d+ dead|░ [\d,]+ missing`)
	capture("coverage")
	term.press("2").sees("in flight")
	capture("endpoints")
	term.press("3").sees("try next")
	capture("dead-letters")
	term.press("6 Enter").sees("▸ Positions", "BUY|SELL|SWAP")
	capture("wallets")
	term.press("4").sees("starts the sweep").press("s").sees(`fast-pruned +◆`)
	term.sees(`slow-archive +◆`).sees("run 1 done").sees("Limited by")
	capture("benchmark")
	term.press("5").sees(`\d[kMG]? CU`)
	capture("data")
	term.press("8").sees("✓ Msg", "▇▇▇")
	capture("explore")
	term.press("n n Enter").sees("This row").press("Enter").sees("MsgRelayPayment").press("j j j Right")
	capture("transaction")
	term.press("C-c").sees("exit 0")

	if err := os.MkdirAll(*pictures, 0o755); err != nil {
		t.Fatal(err)
	}
	for name, screen := range screens {
		if err := picture.Draw(screen, columns, rows, picture.Dark).SavePNG(filepath.Join(*pictures, name+".png")); err != nil {
			t.Fatal(err)
		}
	}
}
