package nodestore

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/syndtr/goleveldb/leveldb"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

func results(height int64) string { return fmt.Sprint("abciResponsesKey:", height) }

func dropResults(t *testing.T, home string, heights span.Range) {
	edit(t, home, stateName, func(db editor) {
		for height := heights.From; height <= heights.To; height++ {
			db.drop(results(height))
		}
	})
}

func TestAStoreThatCannotServeIsRefusedWithTheWayOut(t *testing.T) {
	remove := func(home, name string) { check(t, os.RemoveAll(filepath.Join(home, name))) }
	create := func(home, name string) {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o755))
		check(t, os.WriteFile(filepath.Join(home, name), nil, 0o600))
	}
	replace := func(home, name, with string) {
		remove(home, name)
		create(home, with)
	}
	stateOf := func(other string) func(string) {
		return func(home string) {
			remove(home, "data/state.db")
			check(t, os.Rename(filepath.Join(unpack(t, other), "data", stateName), filepath.Join(home, "data", stateName)))
		}
	}
	put := func(name, key, value string) func(string) {
		return func(home string) { edit(t, home, name, func(db editor) { db.put(key, value) }) }
	}
	amendState := func(field string) func(string) {
		return func(home string) {
			edit(t, home, stateName, func(db editor) { db.put("stateKey", db.get("stateKey")+field) })
		}
	}
	for want, spoil := range map[string]func(home string){
		"does not exist":                  func(home string) { remove(home, ".") },
		"is a file; if it is a snapshot":  func(home string) { replace(home, ".", ".") },
		"nor a data folder":               func(home string) { remove(home, "data") },
		"if lava.tar.lz4 is the snapshot": func(home string) { replace(home, "data", "lava.tar.lz4") },
		"but no state.db":                 func(home string) { remove(home, "data/state.db") },
		"but no blockstore.db":            func(home string) { remove(home, "data/blockstore.db") },
		"CURRENT is missing; unpack":      func(home string) { remove(home, "data/state.db/CURRENT") },
		"it is RocksDB":                   func(home string) { create(home, "data/blockstore.db/IDENTITY") },
		"BoltDB":                          func(home string) { replace(home, "data/blockstore.db", "data/blockstore.db") },
		"BadgerDB":                        func(home string) { replace(home, "data", "data/blockstore/KEYREGISTRY") },
		"Pebble 2": func(home string) {
			create(home, "data/state.db/OPTIONS-000003")
			create(home, "data/state.db/marker.format-version.000001.019")
		},
		"ends at height 9 and the other at 6":  stateOf("0.37"),
		"ends at height 9 and the other at 12": stateOf("1.x"),
		`the other of "other"`:                 amendState("\x12\x05other"),
		"different blocks at height 9":         amendState("\x22\x22\x0a\x20" + strings.Repeat("h", 32)),
		"state is missing or unreadable":       put(stateName, "stateKey", "\xff"),
		`key layout "v3"`:                      put(blocksName, "version", "v3"),
		"holds no blocks":                      put(blocksName, "blockStore", ""),
		"older than Tendermint 0.34":           put(blocksName, "blockStore", `{"base":"1","height":"9"}`),
		"discard_abci_responses = false":       func(home string) { dropResults(t, home, span.Range{From: 1, To: 8}) },
		"the node is running": func(home string) {
			node, err := leveldb.OpenFile(filepath.Join(home, "data", blocksName), nil)
			check(t, err)
			t.Cleanup(func() { node.Close() })
		},
	} {
		home := unpack(t, "0.38")
		spoil(home)
		if _, err := start(t, home, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := start(t, unpack(t, "0.38"), "lava-1"); err == nil || !strings.Contains(err.Error(), `of chain "versions-1", not "lava-1"`) {
		t.Errorf("another chain's store: %v", err)
	}
}

func TestThePathIsTheHomeOrItsDataOrADatabase(t *testing.T) {
	home := unpack(t, "0.34")
	for _, path := range []string{".", "data", "data/blockstore.db"} {
		open(t, filepath.Join(home, path))
	}
}

func TestItHoldsTheHeightsThatHaveABlockAndResults(t *testing.T) {
	for want, change := range map[span.Range]func(home string){
		{From: 4, To: 9}: func(home string) { // pruned
			edit(t, home, blocksName, func(db editor) { db.put("blockStore", "\x08\x04\x10\x09") })
		},
		{From: 6, To: 9}: func(home string) { dropResults(t, home, span.Range{From: 1, To: 5}) },
		{From: 1, To: 4}: func(home string) { dropResults(t, home, span.Range{From: 5, To: 8}) },
		{From: 1, To: 9}: func(home string) { // block 10 was saved and not executed
			var next string
			edit(t, unpack(t, "1.x"), blocksName, func(db editor) { next = db.get("H:10") })
			edit(t, home, blocksName, func(db editor) {
				db.put("H:10", next)
				db.put("blockStore", "\x08\x01\x10\x0a")
			})
		},
	} {
		home := unpack(t, "0.38")
		change(home)
		if got := open(t, home).Nodes()[0].Holds; got != want {
			t.Errorf("it holds %v, want %v", got, want)
		}
	}
}

func TestTheResultsOfALargeStoreAreFoundInFewLookups(t *testing.T) {
	blocks := span.Range{From: 5, To: 30_000_000}
	for _, want := range []span.Range{blocks, {From: 6, To: blocks.To}, {From: blocks.To - 1, To: blocks.To}, {From: 5, To: 77}, {From: 1_234_567, To: 2_345_678}} {
		lookups := 0
		got := heightsWithResults(blocks, func(height int64) bool {
			lookups++
			return want.Contains(height)
		})
		if got != want || lookups > 3*samples {
			t.Errorf("found %v in %d lookups, want %v", got, lookups, want)
		}
	}
}

func TestADamagedHeightIsReportedAndTheRestIsServed(t *testing.T) {
	// Height 6 has two transactions, in two parts.
	for name, damage := range map[string]struct {
		database string
		class    fleet.Class
		do       func(db editor)
	}{
		"no header":         {blocksName, fleet.Damaged, func(db editor) { db.drop("H:6") }},
		"an empty header":   {blocksName, fleet.Damaged, func(db editor) { db.put("H:6", "") }},
		"another's header":  {blocksName, fleet.Damaged, func(db editor) { db.put("H:6", db.get("H:4")) }},
		"a wrong count":     {blocksName, fleet.Damaged, func(db editor) { db.put("H:6", db.get("H:6")+"\x20\x00") }},
		"no second part":    {blocksName, fleet.Damaged, func(db editor) { db.drop("P:6:1") }},
		"a part twice":      {blocksName, fleet.Damaged, func(db editor) { db.put("P:6:1", db.get("P:6:0")) }},
		"a short part":      {blocksName, fleet.Damaged, func(db editor) { db.put("P:6:1", "\x08\x01\x12\x01p") }},
		"a long part":       {blocksName, fleet.Damaged, func(db editor) { db.put("P:6:1", db.get("P:6:1")+"\x12\x01p") }},
		"another's part":    {blocksName, fleet.Damaged, func(db editor) { db.put("P:6:0", db.get("P:9:0")) }},
		"no results":        {stateName, fleet.NoResults, func(db editor) { db.drop(results(6)) }},
		"empty results":     {stateName, fleet.Damaged, func(db editor) { db.put(results(6), "") }},
		"results cut short": {stateName, fleet.Damaged, func(db editor) { db.put(results(6), db.get(results(6))[:50]) }},
		"another's results": {stateName, fleet.Damaged, func(db editor) { db.put(results(6), db.get(results(5))) }},
	} {
		t.Run(name, func(t *testing.T) {
			home := unpack(t, "0.38")
			edit(t, home, damage.database, damage.do)
			pool := open(t, home)
			_, err := fetch(t, pool, 6, everything)
			if fleet.ClassOf(err) != damage.class || !strings.Contains(err.Error(), " 6") {
				t.Errorf("height 6 gave %q: %v", fleet.ClassOf(err), err)
			}
			batch, err := pool.Fetch(t.Context(), source.Request{Heights: span.Range{From: 1, To: 9}, Filter: everything})
			check(t, err)
			defer batch.Release()
			if batch.Heights.To != 5 {
				t.Errorf("a batch across it has %v", batch.Heights)
			}
			_, err = fetch(t, pool, 7, everything)
			check(t, err)
			if !pool.Fleet().Endpoints()[0].Vouch(t.Context()) && damage.class == fleet.Damaged {
				t.Error("the whole store is blamed")
			}
		})
	}
}

func TestOnlyWhatTheFilterNeedsIsLookedUp(t *testing.T) {
	home := unpack(t, "0.38")
	edit(t, home, blocksName, func(db editor) { db.drop("P:5:0") })
	edit(t, home, stateName, func(db editor) {
		db.drop(results(4)) // an empty block
		db.drop(results(6))
	})
	pool := open(t, home)
	for height, filter := range map[int64]cosmos.Filter{4: {Types: []string{"transfer"}}, 5: {Types: []string{"mint"}, BlockEvents: true}, 6: {}} {
		_, err := fetch(t, pool, height, filter)
		check(t, err)
	}
}

func TestTheStoreWithdrawsWhenItsNodeStarts(t *testing.T) {
	home := unpack(t, "0.38")
	longAgo := time.Unix(1, 0) // a file system's clock is too coarse for this test
	check(t, os.Chtimes(filepath.Join(home, "data", blocksName), longAgo, longAgo))
	pool := open(t, home)
	edit(t, home, blocksName, func(editor) {})
	_, err := pool.Fetch(t.Context(), source.Request{Heights: span.At(2), Filter: everything})
	if fleet.ClassOf(err) != fleet.Unusable || pool.Nodes()[0].Usable() {
		t.Errorf("it is still in use: %v", err)
	}
	if err := pool.Fleet().Endpoints()[0].Probe(t.Context()); fleet.ClassOf(err) != fleet.Unusable {
		t.Errorf("its probe gave %v", err)
	}
}

// One such batch holds the pass and reads the next header, while the others wait for the pass in the room.
func TestManyReadsOfLargeResultsAllEnd(t *testing.T) {
	const unknownField = 15
	padding := protowire.AppendBytes(protowire.AppendTag(nil, unknownField, protowire.BytesType), make([]byte, source.BatchBytes))
	home := unpack(t, "0.38")
	edit(t, home, stateName, func(db editor) { db.put(results(5), db.get(results(5))+string(padding)) })
	pool := open(t, home)
	var workers errgroup.Group
	for range 16 {
		workers.Go(func() error {
			batch, err := pool.Fetch(t.Context(), source.Request{Heights: span.At(5), Filter: everything, From: pool.Fleet().Endpoints()[0]})
			if err == nil {
				batch.Release()
			}
			return err
		})
	}
	check(t, workers.Wait())
}
