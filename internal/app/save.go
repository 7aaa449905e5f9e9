package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/monitor"
)

// Tuning returns the settings in force beside the file's, also after Run has ended.
func (a *App) Tuning() config.Tuning {
	if g := a.shown.Load(); g != nil {
		return g.tuning()
	}
	return config.Tuning{Filed: a.Config, Running: a.Config}
}

// tuning reads the operator's changes from the parts that took them.
func (g *generation) tuning() config.Tuning {
	t := *g.applied.Load()
	if g.Pipeline == nil {
		return t
	}
	t.Running = t.Running.Clone()
	orders := g.Pipeline.Orders()
	t.Running.Indexer.FetchWorkers = orders.Workers
	t.Running.Indexer.FetchBatchSize = orders.BatchSize
	for i, e := range g.Client.Fleet().Endpoints() {
		t.Running.Network.Endpoints[i].MaxInFlight = e.MaxInFlight()
		t.Running.Network.Endpoints[i].Disabled = e.Disabled()
	}
	return t
}

func (g *generation) save(_ context.Context, cmd monitor.Command) (monitor.Result, error) {
	t := g.tuning()
	result, revision, err := save(t, g.Source, cmd.Confirm)
	if err == nil && result.Confirm == "" {
		t.Filed = revision.Saved
		g.applied.Store(&t)
	}
	return result, err
}

// save shows how the tuning would change the file or, if that is what was confirmed, changes it.
func save(t config.Tuning, source config.Options, confirmed string) (monitor.Result, *config.Revision, error) {
	revision, err := t.Revise(source)
	if errors.As(err, new(*config.Error)) {
		return monitor.Result{}, nil, monitor.Classed(monitor.ErrInvalid, fmt.Errorf("not saved: %w", err))
	} else if err != nil {
		return monitor.Result{}, nil, fmt.Errorf("not saved: %w", err)
	}
	result := monitor.Result{
		Count: int64(len(revision.Changes)), Changes: settingChanges(revision.Changes, false), Diff: revision.Diff, Notes: revision.Skipped,
	}
	changes := monitor.Counted(result.Count, "change")
	switch {
	case len(revision.Changes) == 0:
		result.Message = "There is nothing to save."
	case confirmed == "":
		result.Message = fmt.Sprintf("Saving would make %s to %s.", changes, revision.Path)
		result.Confirm = revision.Digest()
	case confirmed != revision.Digest():
		return monitor.Result{}, nil, fmt.Errorf("%w: not saved, since the difference is no longer the one that was shown; look at it again", monitor.ErrInvalid)
	default:
		if err := revision.Write(); err != nil {
			return monitor.Result{}, nil, fmt.Errorf("not saved: %w", err)
		}
		result.Message = fmt.Sprintf("Saved %s to %s.", changes, revision.Path)
	}
	return result, revision, nil
}
