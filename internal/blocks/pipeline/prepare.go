package pipeline

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/blocks/history"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/pure/hopeless"
)

// Prepare makes an index safe to write to: it waits for a node, makes sure that the nodes and
// the database have the same chain, brings the rollups up to date, and removes what a rollback has
// made wrong. It calls phase as each step begins.
func (s Index) Prepare(ctx context.Context, phase func(string)) error {
	return s.prepare(ctx, s.newWatch(), phase)
}

func (s Index) newWatch() *history.Watch { return history.New(s.DB, s.Source, s.Handlers, s.Log) }

func (s Index) prepare(ctx context.Context, watch *history.Watch, phase func(string)) error {
	if err := s.Identify(ctx, phase); err != nil {
		return err
	}
	for _, h := range s.Handlers {
		rollup, ok := h.(events.Rollup)
		if !ok {
			continue
		}
		var loggedAt time.Time
		err := rollup.BuildRollup(ctx, s.DB, func(done float64) {
			doing := fmt.Sprintf("building the rollup of %s from the stored rows, %.0f %%", h.Table().Name, 100*done)
			phase(doing)
			if done == 1 || time.Since(loggedAt) > 5*time.Second {
				s.Log.Info(doing)
				loggedAt = time.Now()
			}
		})
		if err != nil {
			return err
		}
	}
	return s.settleHistory(ctx, watch, phase)
}

// Identify settles the chain: the database's if it has one, else the configured one, else the
// one that most nodes serve. It returns once a node of that chain is healthy.
func (s Index) Identify(ctx context.Context, phase func(string)) error {
	configured := s.Source.ChainID()
	stored, err := coverage.ChainID(ctx, s.DB)
	if err != nil {
		return err
	}
	if stored != "" && configured != "" && stored != configured {
		return coverage.BindChain(ctx, s.DB, configured)
	}
	if stored != "" {
		s.Source.SetChainID(stored)
	}
	if err := source.AwaitNodes(ctx, s.Source); err != nil {
		return err
	}
	for warned := false; ; warned = true {
		changed := s.Source.Changed()
		id, err := s.chooseChain(stored)
		if err != nil {
			return err
		}
		if id != "" {
			s.Source.SetChainID(id)
			break
		}
		phase("waiting for a node to answer")
		if !warned {
			s.Log.Warn("no node answers yet; probing until one does")
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if stored != "" {
		return nil
	}
	phase("comparing the stored rows with the chain")
	if mismatch := s.checkInherited(ctx, configured != ""); mismatch != nil {
		// If another process has named the chain meanwhile, the rows are its own, and may only have forked.
		stored, err = coverage.ChainID(ctx, s.DB)
		if err != nil || stored == "" {
			return mismatch
		}
	}
	return coverage.BindChain(ctx, s.DB, s.Source.ChainID())
}

// chooseChain returns "" while no node of the chain is healthy.
func (s Index) chooseChain(stored string) (string, error) {
	want := s.Source.ChainID()
	nodes := s.Source.Nodes()
	votes := map[string]int{}
	var said []string
	for _, n := range nodes {
		if n.Healthy() && (want == "" || n.ChainID == want) {
			votes[n.ChainID]++
		}
		if n.ChainID != "" {
			said = append(said, fmt.Sprintf("%s serves %.60q", n.Endpoint.Name(), n.ChainID))
		}
	}
	ranked := slices.SortedFunc(maps.Keys(votes), func(a, b string) int { return votes[b] - votes[a] })
	mayServeIt := slices.ContainsFunc(nodes, func(n source.Node) bool { return want == "" || n.ChainID == "" || n.ChainID == want })
	switch {
	case !mayServeIt && stored != "":
		return "", hopeless.Errorf("%w: schema %q is for %q, but %s. Use nodes of that chain",
			coverage.ErrOtherChain, s.DB.Schema, stored, strings.Join(said, ", "))
	case !mayServeIt:
		return "", hopeless.Errorf("network.chain_id is %q, but %s. Correct one or the other", want, strings.Join(said, ", "))
	case len(ranked) == 0:
		return "", nil
	case len(ranked) > 1 && votes[ranked[0]] == votes[ranked[1]]:
		return "", hopeless.Errorf("the endpoints disagree on the chain: %s. Set network.chain_id to the one to index", strings.Join(said, ", "))
	}
	return ranked[0], nil
}
