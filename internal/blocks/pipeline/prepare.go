package pipeline

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/cosmos"
	"github.com/basalt-indexer/basalt/internal/events"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/store"
)

// Prepare makes a source safe to write to: it waits for a node, makes sure that the nodes and
// the database have the same chain, and brings the rollups up to date. phase hears what it is at.
func (s Source) Prepare(ctx context.Context, phase func(string)) error {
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
			if phase(doing); done == 1 || time.Since(loggedAt) > 5*time.Second {
				s.Log.Info(doing)
				loggedAt = time.Now()
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Identify settles the chain: the database's if it has one, else the configured one, else the
// one that most nodes serve. It returns once a node of that chain is healthy.
func (s Source) Identify(ctx context.Context, phase func(string)) error {
	configured := s.Client.ChainID()
	stored, err := s.DB.ChainID(ctx)
	if err != nil {
		return err
	}
	if stored != "" && configured != "" && stored != configured {
		return s.DB.BindChain(ctx, configured)
	}
	if stored != "" {
		s.Client.SetChainID(stored)
	}
	if err := s.Client.AwaitNodes(ctx); err != nil {
		return err
	}
	for warned := false; ; warned = true {
		changed := s.Client.Changed()
		id, err := s.chooseChain(stored)
		if err != nil {
			return err
		}
		if id != "" {
			s.Client.SetChainID(id)
			break
		}
		if phase("waiting for a node to answer"); !warned {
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
	if err := s.checkInherited(ctx, configured != ""); err != nil {
		return err
	}
	return s.DB.BindChain(ctx, s.Client.ChainID())
}

// chooseChain returns "" while no node of the chain is healthy.
func (s Source) chooseChain(stored string) (string, error) {
	want, nodes := s.Client.ChainID(), s.Client.Nodes()
	votes, said := map[string]int{}, []string{}
	for _, n := range nodes {
		if state, _, _ := n.Endpoint.State(); state == fleet.Healthy && (want == "" || n.ChainID == want) {
			votes[n.ChainID]++
		}
		if n.ChainID != "" {
			said = append(said, fmt.Sprintf("%s serves %.60q", n.Endpoint.Name(), n.ChainID))
		}
	}
	ranked := slices.SortedFunc(maps.Keys(votes), func(a, b string) int { return votes[b] - votes[a] })
	switch hopeful := slices.ContainsFunc(nodes, func(n cosmos.NodeInfo) bool { return want == "" || n.ChainID == "" || n.ChainID == want }); {
	case !hopeful && stored != "":
		return "", store.Refusef("%w: schema %q is for %q, but %s. Use nodes of that chain, or another database.schema or -data-dir",
			store.ErrOtherChain, s.DB.Schema, stored, strings.Join(said, ", "))
	case !hopeful:
		return "", store.Refusef("network.chain_id is %q, but %s. Correct one or the other", want, strings.Join(said, ", "))
	case len(ranked) == 0:
		return "", nil
	case len(ranked) > 1 && votes[ranked[0]] == votes[ranked[1]]:
		return "", store.Refusef("the endpoints disagree on the chain: %s. Set network.chain_id to the one to index", strings.Join(said, ", "))
	}
	return ranked[0], nil
}
