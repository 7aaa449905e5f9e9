package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/alert"
	"github.com/basalt-indexer/basalt/internal/blocks/declared"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/feed/sink"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/hopeless"
	"github.com/basalt-indexer/basalt/internal/wallet/service"
)

// checkWait bounds what a reload asks of the database before it changes anything.
const checkWait = 10 * time.Second

// Check finds what would keep valid settings from starting, without connecting to anything.
func Check(cfg *config.Config) (err error) {
	quiet := slog.New(slog.DiscardHandler)
	if cfg.Wallets.Enabled() {
		_, err = service.Connect(&cfg.Wallets, quiet)
	} else {
		err = cfg.RequireEndpoints()
	}
	_, badCertificate := WebCertificate(cfg)
	var sinks sink.Set
	defer sinks.Close()
	return cmp.Or(err, badCertificate, sinks.Configure(cfg.Sinks), alert.New(alert.Options{Log: quiet}).Configure(cfg.Alerts))
}

// NotReloaded is the error of a reload that the file is to blame for.
func NotReloaded(cause error) error {
	return monitor.Classed(monitor.ErrInvalid, fmt.Errorf("not reloaded, and nothing has changed:\n%w", cause))
}

// Reload implements ops.Configurer.
func (g *generation) Reload(ctx context.Context) (result monitor.Result, err error) {
	defer func() { g.logReload(result, err) }()
	now := g.tuning()
	file, warnings, err := g.readFile(now.Filed)
	if err != nil {
		return result, NotReloaded(err)
	}
	next := config.Tuning{Filed: file.WithStartOf(now.Running)}
	next.Running = now.Over(next.Filed)
	applied, waiting := config.Diff(now.Running, next.Running), config.Diff(next.Filed, file)

	switch {
	case len(applied) == 0:
		g.applied.Store(&next)
	case g.takesInPlace(now.Running, next.Running):
		err = g.applyInPlace(ctx, next)
	default:
		var notes []string
		notes, err = g.checkAhead(ctx, now.Running, next.Running)
		if err == nil {
			notes = append(notes, g.taskNotes()...)
			err = g.restartWith(next)
		}
		warnings = append(warnings, notes...)
	}
	if err != nil {
		return result, err
	}
	if !next.IsZero() {
		warnings = append(warnings, "what was changed in the console still holds, and is not in the file; config save writes it")
	}
	return monitor.Result{
		Message: reloadMessage(len(applied), len(waiting)), Count: int64(len(applied)), Notes: warnings,
		Changes: append(settingChanges(applied, false), settingChanges(waiting, true)...),
	}, nil
}

// readFile loads the settings as a start would.
func (g *generation) readFile(before *config.Config) (*config.Config, []string, error) {
	cfg, warnings, err := config.Load(g.Source)
	if err != nil {
		return nil, nil, err
	}
	if cfg.File == "" {
		return nil, nil, fmt.Errorf("there is no file %s to read", cmp.Or(before.File, g.Source.Path, config.DefaultPath))
	}
	g.Log.Redactor.Add(cfg.Secrets())
	_, unknown := SelectHandlers(cfg)
	return cfg, append(warnings, unknown...), Check(cfg)
}

// takesInPlace reports whether the running parts can take next without a pause.
func (g *generation) takesInPlace(now, next *config.Config) bool {
	rest := next.Clone()
	rest.File = now.File
	rest.Log = now.Log
	rest.Alerts = now.Alerts
	rest.Sinks = now.Sinks // one that gets wallets' messages also shows in Wallets
	rest.Indexer.FetchBatchSize = now.Indexer.FetchBatchSize
	if g.Pipeline == nil || next.Indexer.FetchWorkers <= g.Pipeline.MaxWorkers() {
		rest.Indexer.FetchWorkers = now.Indexer.FetchWorkers
	}
	return reflect.DeepEqual(rest, now)
}

func (g *generation) applyInPlace(ctx context.Context, next config.Tuning) error {
	cfg := next.Running
	if !reflect.DeepEqual(cfg.Sinks, g.applied.Load().Running.Sinks) {
		ctx, cancel := context.WithTimeout(ctx, checkWait)
		defer cancel()
		if err := g.Sinks.Configure(ctx, cfg.AllSinks()); err != nil {
			return fmt.Errorf("not reloaded, and nothing has changed: %w", err)
		}
	}
	if g.Pipeline != nil {
		g.Pipeline.SetWorkers(cfg.Indexer.FetchWorkers)
		g.Pipeline.SetBatchSize(cfg.Indexer.FetchBatchSize)
	}
	g.applied.Store(&next)
	return g.configure(cfg)
}

// checkAhead tries next on the database and the nodes, while the parts still run. It returns what is amiss but no obstacle.
func (g *generation) checkAhead(ctx context.Context, now, next *config.Config) (notes []string, err error) {
	if err := g.checkDatabase(ctx, next); err != nil {
		return nil, err
	}
	fresh := slices.DeleteFunc(slices.Clone(next.Network.Endpoints), func(e config.Endpoint) bool {
		known := slices.ContainsFunc(now.Network.Endpoints, func(old config.Endpoint) bool {
			return config.SameAddress(e, old) && reflect.DeepEqual(e.Headers, old.Headers)
		})
		return known || e.Disabled || e.Kind == config.KindStore // opening a folder may take minutes
	})
	var failures []error
	for _, probed := range g.probe(ctx, next, fresh) {
		if probed.err != nil {
			failures = append(failures, probed.err)
			notes = append(notes, probed.err.Error()+"; it is used once it passes one")
		}
	}
	inUse := slices.DeleteFunc(slices.Clone(next.Network.Endpoints), func(e config.Endpoint) bool { return e.Disabled })
	if len(failures) > 0 && len(failures) == len(inUse) {
		return nil, NotReloaded(fmt.Errorf("no endpoint would be left that answers\n%w", errors.Join(failures...)))
	}
	return notes, ctx.Err()
}

// checkDatabase makes sure that the parts could start again: it answers, and its tables allow the declarations.
func (g *generation) checkDatabase(ctx context.Context, next *config.Config) error {
	ctx, cancel := context.WithTimeout(ctx, checkWait)
	defer cancel()
	err := g.DB.Pool.Ping(ctx)
	for _, event := range next.Events {
		if err == nil && next.Indexer.Handlers.Selects(event.Name) {
			err = declared.Check(ctx, g.DB.DB, event)
		}
	}
	switch {
	case err == nil:
		return nil
	case hopeless.Is(err):
		return NotReloaded(err)
	}
	return fmt.Errorf("nothing has changed, since this needs the database; try again once it answers: %w", err)
}

func settingChanges(changes []config.Change, needsRestart bool) (list []monitor.SettingChange) {
	for _, c := range changes {
		list = append(list, monitor.SettingChange{Key: c.Key, Change: c.What, NeedsRestart: needsRestart})
	}
	return list
}

func reloadMessage(applied, waiting int) string {
	message := "Reloaded: " + monitor.Counted(int64(applied), "change") + " applied"
	switch {
	case applied+waiting == 0:
		return "Reloaded: nothing has changed."
	case waiting > 0:
		return fmt.Sprintf("%s, and %d waiting for a restart.", message, waiting)
	}
	return message + "."
}

// logReload leaves a record for whoever did not see the answer, as after systemctl reload.
func (a *App) logReload(result monitor.Result, err error) {
	if err != nil {
		a.Log.Logger.Warn("a reload failed", "error", err)
	}
	for _, c := range result.Changes {
		if c.NeedsRestart {
			a.Log.Logger.Warn("a setting waits for a restart", "key", c.Key, "change", c.Change)
		} else {
			a.Log.Logger.Info("a setting has changed", "key", c.Key, "change", c.Change)
		}
	}
	for _, note := range result.Notes {
		a.Log.Logger.Warn(note)
	}
}
