package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/basalt-indexer/basalt/internal/pg/embedded"
	"github.com/basalt-indexer/basalt/internal/pg/pgclient"
)

func init() {
	register(command{name: "sql", summary: "Open psql on the database in use", ownsSignals: true, run: runSQL})
}

// runSQL does not go through app.OpenDatabase, which migrates: looking at a database must not change it.
func runSQL(ctx context.Context, args []string) error {
	flags := newFlags("sql", "[-- psql's arguments]")
	settings := addConfigFlags(flags)
	var statements []string
	flags.Func("c", "run this `SQL` and exit; repeat it to run several in order", func(sql string) error {
		statements = append(statements, "-c", sql)
		return nil
	})
	name := flags.String("run", "psql", "the `program` to run, with DATABASE_URL and the PG* variables set")
	args, err := flags.parse(args)
	if err != nil {
		return err
	}
	cfg, err := settings.load()
	if err != nil {
		return err
	}
	address := cfg.Database.ConnURL()
	bin := ""
	if !cfg.Database.Given {
		warnOfNewDatabase(cfg)
		server, err := embedded.Ensure(ctx, cfg.SharedDir())
		if err != nil {
			return err
		}
		defer server.Close()
		address = server.URL
		bin = server.Bin()
	}
	program, err := pgclient.Find(*name, bin)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, program, append(statements, args...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Env, err = pgclient.Environ(ctx, address, cfg.Database.Schema)
	if err != nil {
		return err
	}
	if err := runToEnd(cmd, *name != "psql"); err != nil {
		return fmt.Errorf("%s: %w", *name, err)
	}
	return nil
}

// runToEnd outlives every signal, so that the database stays for as long as cmd does, and passes
// them on. psql has ctrl+c from the terminal already, and would cancel twice.
func runToEnd(cmd *exec.Cmd, passInterrupt bool) error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case err := <-ended:
			return err
		case sig := <-signals:
			if sig != os.Interrupt || passInterrupt {
				_ = cmd.Process.Signal(sig)
			}
		}
	}
}
