package indexing_test

import (
	"encoding/json"
	"testing"

	"github.com/basalt-indexer/basalt/e2e/harness"
)

func TestHeadlessDemoChecksItselfAndIgnoresTheUsersSettings(t *testing.T) {
	t.Parallel()
	b := harness.New(t)
	b.UseDatabase("not a URL")
	b.Configure("not: [YAML")
	wantText(t, b.MustRun("demo", "-headless", "-blocks", "500").Stdout, "Indexed 500 blocks", "equal the simulator's truth")
	b.Expect(2, "demo", "-blocks", "-1")
}

func TestDemoHasDeadLettersThatARetryCures(t *testing.T) {
	t.Parallel()
	b := harness.New(t)
	b.Setenv("BASALT_DATA_DIR", "")
	p := b.Start("demo", "-headless")
	config := p.WaitLog(`-config (\S+config\.yml)`)[1]
	height := p.WaitLog(`msg="dead letter.*?" height=(\d+)`)[1]
	p.Until("the cure", func() bool {
		b.MustRun("dead", "retry", "-config", config, height)
		var letters []struct{}
		return json.Unmarshal([]byte(b.MustRun("dead", "list", "-json", "-config", config, height).Stdout), &letters) == nil && len(letters) == 0
	})
	wantText(t, b.MustRun("wallet", "list", "-config", config).Stdout, "evm:1", "solana")
	wantText(t, p.Stop().Stdout, "equal the simulator's truth")
}
