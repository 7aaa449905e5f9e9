package pg

import (
	"context"
	"fmt"
	"slices"
	"time"
)

const (
	maxBlockers = 5
	// A shorter wait is the ordinary taking of turns.
	noteworthyAge = 2 * time.Second
)

// blocker is a session whose lock has kept a call waiting. Its query is left out: it may hold secrets.
type blocker struct {
	PID         int32
	Application string
	Transaction string        // its virtual id; "" if it has none open
	Age         time.Duration // of the transaction, or else of the wait
	AgeIsKnown  bool          // PostgreSQL hides it from other roles
}

func (b blocker) String() string {
	age := "which has been waited for"
	if b.AgeIsKnown {
		age = "whose transaction has been open for"
	}
	if b.PID == 0 {
		return "a prepared transaction holds a lock that Basalt needs; find it in pg_prepared_xacts, and commit it or roll it back"
	}
	return fmt.Sprintf("a lock that Basalt needs is held by pid %d (application %q), %s %v; let it finish, or end it with SELECT pg_terminate_backend(%[1]d)",
		b.PID, b.Application, age, b.Age.Round(time.Second))
}

// blockersSQL follows the waits of the backends $1 to those who wait for nobody. It also keeps the
// blockers whose transactions $2 are still open, since work that gave up on them will come back.
const blockersSQL = `
	WITH RECURSIVE locks AS (SELECT * FROM pg_locks),
	ahead (pid) AS (
		SELECT unnest(pg_blocking_pids(pid)) FROM unnest($1::int[]) AS pid
		UNION SELECT unnest(pg_blocking_pids(pid)) FROM ahead
	), holders AS (
		SELECT pid FROM ahead WHERE pg_blocking_pids(pid) = '{}'
		UNION SELECT pid FROM locks WHERE granted AND virtualxid = virtualtransaction AND virtualxid = ANY($2)
	)
	SELECT pid, coalesce(application_name, ''),
		coalesce((SELECT min(virtualxid) FROM locks l WHERE l.pid = holders.pid AND virtualxid = virtualtransaction), ''),
		coalesce(now() - xact_start, now() - (SELECT min(waitstart) FROM locks WHERE pid = ANY($1)), '0'), xact_start IS NOT NULL
	FROM holders LEFT JOIN pg_stat_activity USING (pid) ORDER BY 4 DESC, 1 LIMIT $3`

// findBlockers learns who keeps the blocked backends waiting, and logs each once.
func (d *watchdog) findBlockers(ctx context.Context, blocked []int32) error {
	known := d.knownBlockers()
	if len(blocked)+len(known) == 0 {
		return nil
	}
	var transactions []string
	for _, b := range known {
		transactions = append(transactions, b.Transaction)
	}
	found, err := ask[blocker](ctx, &d.observer, blockersSQL, blocked, transactions, maxBlockers)
	if err != nil {
		return err
	}
	var now []blocker
	for _, b := range found {
		i := slices.IndexFunc(known, func(old blocker) bool { return old.PID == b.PID && old.Transaction == b.Transaction })
		switch {
		case i >= 0:
			b.Age = max(b.Age, known[i].Age)
		case b.Age < noteworthyAge:
			continue
		default:
			d.log.Warn(b.String())
		}
		now = append(now, b)
	}
	d.setBlockers(now)
	return nil
}

func (d *watchdog) knownBlockers() []blocker {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.blockers
}

func (d *watchdog) setBlockers(blockers []blocker) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.blockers = blockers
}

// Warnings names the sessions whose locks hold up this process. It answers from memory.
func (db *DB) Warnings() (warnings []string) {
	for _, b := range db.watchdog.knownBlockers() {
		warnings = append(warnings, b.String())
	}
	return warnings
}
