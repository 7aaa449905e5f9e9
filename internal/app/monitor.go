package app

import (
	"context"

	"github.com/basalt-indexer/basalt/internal/monitor/remote"
	"github.com/basalt-indexer/basalt/internal/monitor/stored"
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

func (a *App) setUpFigures(context.Context) error {
	figures := stored.New(a.DB.DB, a.Handlers)
	a.Monitor.SetDatabase(figures)
	a.Monitor.AddData(figures.Data)
	return nil
}
