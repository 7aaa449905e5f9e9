package indexing_test

import (
	"testing"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
)

// stock lends databases to a test's subtests. Making and migrating one costs
// more than most subtests do, so a used one is emptied and lent again.
type stock struct {
	owner *testing.T
	free  chan *harness.DB
}

func newStock(owner *testing.T) stock { return stock{owner, make(chan *harness.DB, 100)} }

const wipe = `DO $$ DECLARE name text; BEGIN
	FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = 'app' AND tablename !~ '_versions$' LOOP
		EXECUTE format('DELETE FROM app.%I', name);
	END LOOP; END $$`

// borrow must come before the subtest starts any process, so that it cleans up after they have gone.
func (k stock) borrow(t *testing.T) (db *harness.DB) {
	select {
	case db = <-k.free:
	default:
		db = harness.Connect(k.owner, pgtest.URL(k.owner))
	}
	t.Cleanup(func() {
		db.Exec(wipe)
		k.free <- db
	})
	return db
}

// site is [newSite] on a borrowed database.
func (k stock) site(t *testing.T, tip int64) *site {
	t.Parallel()
	return openSite(t, sim.NewChain(sim.ChainOptions{Seed: 7, Tip: tip}), k.borrow(t))
}
