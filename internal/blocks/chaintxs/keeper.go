package chaintxs

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/blocks/codec"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/text"
)

const (
	askTimeout = 2 * time.Minute
	// The nodes are asked this often, and at once for a problem that is new, as after an upgrade.
	askEvery, askAgainAfter = time.Hour, time.Minute
	// Counting stops at mostProblems kinds, and at mostCounted messages of each.
	mostProblems, mostCounted = 1000, 1_000_000
)

// Describer gives the FileDescriptorProtos of a chain, if a node has them.
type Describer interface {
	Descriptors(ctx context.Context, wanted []string) ([][]byte, error)
}

// Keeper learns types, and decodes the stored messages that waited for them. One goroutine at a
// time runs its steps; any may call Undecoded and Problems.
type Keeper struct {
	DB       *pg.DB
	Messages *Messages
	Nodes    Describer
	Log      *slog.Logger

	askedAt  time.Time
	refusal  error                  // why the nodes gave no types when they were last asked
	askedFor map[codec.Problem]bool // the problems that were known then
	loaded   time.Time              // when the newest of the types in use was learned
	retried  map[codec.Problem]bool // the problems that have been tried with the types in use
	counted  atomic.Pointer[[]Undecoded]
}

// Undecoded is how many messages have one problem.
type Undecoded struct {
	Problem  codec.Problem
	Messages int64
}

// Learn asks the nodes for their types, if that is due, and loads those that any process has stored.
func (k *Keeper) Learn(ctx context.Context) error {
	if err := k.Count(ctx); err != nil {
		return err
	}
	if k.shouldAsk() {
		if err := k.ask(ctx); err != nil {
			return err
		}
	}
	var newest time.Time
	if err := k.DB.Pool.QueryRow(ctx, "SELECT coalesce(max(learned_at), 'epoch') FROM chain_types").Scan(&newest); err != nil {
		return err
	}
	prefix, err := storedPrefix(ctx, k.DB)
	if err != nil || newest.Equal(k.loaded) && (prefix == "" || prefix == k.Messages.types.Load().Prefix()) {
		return err
	}
	if err := k.Messages.Load(ctx, k.DB); err != nil {
		return err
	}
	k.loaded, k.retried = newest, map[codec.Problem]bool{}
	return nil
}

func (k *Keeper) shouldAsk() bool {
	since := time.Since(k.askedAt)
	isNew := func(u Undecoded) bool { return !k.askedFor[u.Problem] }
	if k.refusal != nil {
		return since > askAgainAfter && len(k.Undecoded()) > 0
	}
	return since > askEvery || slices.ContainsFunc(k.Undecoded(), isNew)
}

// ask stores the types that the nodes give. Most give none, so only the database's error is returned.
func (k *Keeper) ask(ctx context.Context) error {
	var wanted []string
	k.askedFor = map[codec.Problem]bool{}
	for _, u := range k.Undecoded() {
		k.askedFor[u.Problem] = true
		if name := u.Problem.MissingType(); name != "" {
			wanted = append(wanted, name)
		}
	}
	timed, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	files, err := k.Nodes.Descriptors(timed, wanted)
	given := codec.Definitions{}
	for i := 0; i < len(files) && err == nil; i++ {
		err = given.AddFile(files[i])
	}
	if err != nil {
		if k.refusal == nil && ctx.Err() == nil {
			k.Log.Info("no node gives descriptors", "stored_types", k.Messages.types.Load().Len(), "reason", err)
		}
		k.askedAt, k.refusal = time.Now(), err
		return nil
	}
	changed, err := saveTypes(ctx, k.DB, given, fromNode)
	if err != nil {
		k.askedFor = nil
		return err
	}
	if changed > 0 {
		k.Log.Info("learned message types from a node", "types", changed)
	}
	k.askedAt, k.refusal = time.Now(), nil
	return nil
}

// Mend decodes the stored messages whose problem may be gone, after Learn.
func (k *Keeper) Mend(ctx context.Context) error {
	types := k.Messages.types.Load()
	var total int64
	for _, u := range k.Undecoded() {
		// Rows that were decoded before a type came may be committed after it, so those are looked
		// for every time. Only a change of the types can mend the other problems.
		missing := u.Problem.MissingType()
		due := types.Has(missing) || u.Problem == codec.UnknownPrefix && types.Prefix() != "" || missing == "" && !k.retried[u.Problem]
		if !due {
			continue
		}
		mended, err := k.Messages.decodeAgain(ctx, k.DB, u.Problem)
		if err != nil {
			return err
		}
		k.retried[u.Problem] = true
		total += mended
	}
	if total == 0 {
		return nil
	}
	k.Log.Info("decoded stored messages", "messages", total)
	return k.Count(ctx)
}

// Count reads what Undecoded and Problems give. It steps through the index from one problem to the next.
func (k *Keeper) Count(ctx context.Context) error {
	rows, _ := k.DB.Pool.Query(ctx, `
		WITH RECURSIVE problems (problem) AS (
			SELECT min(undecoded) FROM chain_messages
			UNION ALL SELECT (SELECT min(undecoded) FROM chain_messages WHERE undecoded > problem) FROM problems WHERE problem IS NOT NULL)
		SELECT problem, (SELECT count(*) FROM (SELECT FROM chain_messages WHERE undecoded = problem LIMIT $2) some_of_them)
		FROM (SELECT problem FROM problems WHERE problem IS NOT NULL LIMIT $1) found ORDER BY 2 DESC, 1`, mostProblems, mostCounted)
	counted, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Undecoded])
	if err == nil {
		k.counted.Store(&counted)
	}
	return err
}

// Undecoded returns the problems of the stored messages, the commonest first.
func (k *Keeper) Undecoded() []Undecoded {
	if counted := k.counted.Load(); counted != nil {
		return *counted
	}
	return nil
}

// Problems has one entry if any message is undecoded.
func (k *Keeper) Problems() []monitor.Problem {
	counted := k.Undecoded()
	if len(counted) == 0 {
		return nil
	}
	var total int64
	for _, u := range counted {
		total += u.Messages
	}
	count := fmt.Sprintf("%d messages are", total)
	switch {
	case total == 1:
		count = "1 message is"
	case counted[0].Messages == mostCounted:
		count = "over " + count
	}
	reasons := text.Clean(string(counted[0].Problem))
	if len(counted) > 1 {
		reasons += fmt.Sprintf(", and %d more", len(counted)-1)
	}
	advice := "their bytes are in chain_messages.raw"
	if slices.ContainsFunc(counted, func(u Undecoded) bool { return u.Problem.MissingType() != "" }) {
		advice = "add a gRPC endpoint or chain_messages.descriptor_sets, and they are decoded in place"
	}
	return []monitor.Problem{{Kind: monitor.UndecodedMessages, Text: fmt.Sprintf("%s not decoded (%s)", count, reasons), Advice: advice}}
}
