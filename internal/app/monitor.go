package app

import (
	"context"
	"strings"

	"github.com/basalt-indexer/basalt/internal/blocks/stored"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/monitor/remote"
)

// serveSocket lets the owner of the data directory attach. Indexing does not depend on it.
func (a *App) serveSocket(ctx context.Context) error {
	socket, err := remote.Listen(ctx, a.Config.DataDir, a.Monitor)
	if err != nil {
		if ctx.Err() == nil {
			a.Log.Logger.Warn("basalt attach will need this process's URL; for a socket, give it a writable -data-dir", "error", err)
		}
		return nil
	}
	defer socket.Close()
	<-ctx.Done()
	return nil
}

func (g *generation) setUpFigures(context.Context) error {
	figures := stored.New(g.DB.DB, g.Handlers)
	g.Monitor.SetDatabase(figures)
	g.Monitor.AddProblems(g.lockProblems)
	g.Monitor.AddData(figures.Data)
	return nil
}

// lockProblems names the sessions whose locks hold Basalt up.
func (g *generation) lockProblems() []monitor.Problem {
	blockers := g.DB.Warnings()
	if len(blockers) == 0 {
		return nil
	}
	return []monitor.Problem{{Kind: monitor.DatabaseLocked, Text: strings.Join(blockers, "; ")}}
}
