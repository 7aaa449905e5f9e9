package app

import (
	"context"

	"github.com/basalt-indexer/basalt/internal/blocks/repair"
	"github.com/basalt-indexer/basalt/internal/ops"
)

// setUpTasks lets the operator order long work, which ends with the generation.
func (g *generation) setUpTasks(context.Context) error {
	background := ops.NewBackground(g.Log.Logger)
	g.commands.Background = background
	end := func(ctx context.Context) error {
		<-ctx.Done()
		background.Close()
		return nil
	}
	g.Go(end)
	g.Serve(end) // for a task that was ordered while a later part failed to be set up
	if g.Pipeline != nil {
		g.commands.Repair = g.lendRunner
	}
	return nil
}

// lendRunner is an ops.RepairFunc on the pipeline's own nodes, so that their limits hold.
func (g *generation) lendRunner(ctx context.Context, _ bool, use func(repair.Runner) error) error {
	if !g.AwaitBlocks(ctx) {
		return ctx.Err()
	}
	settings := g.tuning().Running.Indexer
	return use(repair.Runner{Index: g.Pipeline.Index, Workers: settings.Workers(), Batch: settings.BatchCeiling()})
}

// taskNotes tells of the task that new settings are about to end.
func (g *generation) taskNotes() []string {
	name := g.commands.Background.Running()
	if name == "" {
		return nil
	}
	return []string{"this ended the " + name + " that was under way; order it again"}
}
