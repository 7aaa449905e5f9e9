// Basalt indexes blockchains into PostgreSQL, behind a terminal UI or headless.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/basalt-indexer/basalt/internal/blocks/pipeline"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/wallet/syncer"
)

// Exit codes.
const (
	exitFailed = 1
	exitUsage  = 2 // wrong usage or config
	exitHoles  = 3 // finished, but with holes or mismatches; or not healthy
)

// exitError is an error with an exit code other than exitFailed.
type exitError struct {
	error
	code int
}

func (e exitError) Unwrap() error { return e.error }

// usagef returns an error that exits with exitUsage.
func usagef(format string, args ...any) error {
	return exitError{fmt.Errorf(format, args...), exitUsage}
}

func main() {
	err := dispatch(os.Args[1:])
	if err == nil || errors.Is(err, flag.ErrHelp) {
		return
	}
	fmt.Fprintln(os.Stderr, "basalt:", secrets.Redact(err.Error()))
	os.Exit(exitCode(err))
}

func dispatch(args []string) error {
	cmd, args, err := findCommand(args)
	if err != nil {
		return err
	}
	ctx := context.Background()
	if !cmd.ownsSignals {
		var stop func()
		ctx, stop = signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()
		context.AfterFunc(ctx, stop) // a second signal ends the process at once
	}
	return cmd.run(ctx, args)
}

func exitCode(err error) int {
	var exit exitError
	switch {
	case errors.As(err, &exit):
		return exit.code
	case errors.Is(err, syncer.ErrBlacklisted): // the command was rightly typed
		return exitFailed
	case errors.As(err, new(*config.Error)), errors.Is(err, monitor.ErrInvalid):
		return exitUsage
	case errors.As(err, new(*pipeline.HolesError)):
		return exitHoles
	}
	return exitFailed
}
