package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/basalt-indexer/basalt/internal/store/embedded"
	"github.com/basalt-indexer/basalt/internal/store/pgclient"
)

func init() {
	register(command{name: "sql", summary: "Open psql on the database in use", ownsSignals: true, run: runSQL})
}

// runSQL does not go through app.OpenDatabase, which migrates: looking at a database must not change it.
func runSQL(ctx context.Context, args []string) error {
	flags := newFlags("sql", "[-- psql's arguments]")
	settings := addConfigFlags(flags)
	statement := flags.String("c", "", "run this `SQL` and exit")
	name := flags.String("run", "psql", "the `program` to run, with DATABASE_URL and the PG* variables set")
	args, err := flags.parse(args)
	if err != nil {
		return err
	}
	if *statement != "" {
		args = append([]string{"-c", *statement}, args...)
	}
	cfg, err := settings.load()
	if err != nil {
		return err
	}
	address, bin := cfg.Database.ConnURL(), ""
	if !cfg.Database.Given {
		server, err := embedded.Ensure(ctx, cfg.DataDir)
		if err != nil {
			return err
		}
		defer server.Close()
		address, bin = server.URL, server.Bin()
	}
	program, err := pgclient.Find(*name, bin)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if cmd.Env, err = pgclient.Environ(ctx, address, cfg.Database.Schema); err != nil {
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
