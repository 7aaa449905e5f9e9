package provider_test

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"testing"
	"testing/synctest"
	"time"

	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
)

func newBatch() *provider.Batch {
	q := provider.Query{Chain: wallet.Ethereum, Wallet: wallet.ZeroAddress, Range: span.Range{From: 1, To: 100}}
	return provider.NewBatch(q, new(wallet.Ethereum.Network()), wallet.Exact)
}

// list has one unit of coin for the one transaction of each block, and reads
// stride blocks at a time. Before each, it asks then whether to go on.
func list(b *provider.Batch, stride int64, then func(through int64) error) provider.Step {
	var through int64
	return func(context.Context) (int64, error) {
		if err := then(through); err != nil {
			return 0, err
		}
		for range stride {
			through++
			b.Tx(fmt.Sprint(through), through, 0, time.Now()).Change(b.Network.Coin(), big.NewInt(1))
		}
		return through, nil
	}
}

func TestAFailureKeepsOnlyTheBlocksThatEveryListHasPassed(t *testing.T) {
	b, broken := newBatch(), errors.New("broken")
	page, err := b.Gather(t.Context(), []provider.Step{
		list(b, 50, func(int64) error { return nil }),
		list(b, 7, func(through int64) error { return map[int64]error{21: broken}[through] }),
	})
	if !errors.Is(err, broken) || page.Covered.To != 21 || len(page.Actions) != 21 {
		t.Fatalf("%d actions in blocks %s: %v", len(page.Actions), page.Covered, err)
	}
	for _, a := range page.Actions {
		if a.Amount.Int64() != 2 {
			t.Errorf("block %d has half a transaction", a.Block)
		}
	}
}

func TestASlowFetchSettlesForWhatItHas(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBatch()
		slowly := func(int64) error { time.Sleep(40 * time.Second); return nil }
		page, err := b.Gather(t.Context(), []provider.Step{list(b, 5, slowly), list(b, 3, slowly)})
		if err != nil || page.Covered != (span.Range{From: 1, To: 3}) {
			t.Errorf("covered %s: %v", page.Covered, err)
		}
	})
}

func TestRowsThatCannotBeTrueSpoilTheWholePage(t *testing.T) {
	for name, lie := range map[string]func(*provider.Batch){
		"a transaction in two blocks": func(b *provider.Batch) { b.Tx("3", 12, 0, time.Now()) },
		"a row of a finished block":   func(b *provider.Batch) { b.Tx("late", 3, 0, time.Now()) },
		"no time":                     func(b *provider.Batch) { b.Tx("timeless", 12, 0, time.Time{}) },
		"an impossible fee":           func(b *provider.Batch) { b.Tx("dear", 12, 0, time.Now()).Fee = new(big.Int).Lsh(big.NewInt(1), 300) },
	} {
		b := newBatch()
		page, err := b.Gather(t.Context(), []provider.Step{list(b, 10, func(through int64) error {
			if through == 10 {
				lie(b)
			}
			return nil
		})})
		if err == nil || !page.Covered.Empty() {
			t.Errorf("%s: covered %s: %v", name, page.Covered, err)
		}
	}
}
