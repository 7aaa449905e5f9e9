package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/roster"
)

func init() {
	register(command{name: "remote add", summary: "Save another host's URL, and the token in WEB_TOKEN, under a name for attach and status", run: runRemoteAdd})
	register(command{name: "remote remove", summary: "Forget a saved URL", run: runRemoteRemove})
}

func runRemoteAdd(ctx context.Context, args []string) error {
	flags := newFlags("remote add", "NAME URL")
	settings := addConfigFlags(flags)
	caFile := flags.String("cacert", "", "a PEM `file` with the certificate of an https URL, or of its issuer")
	operands, err := flags.exactly(args, 2)
	if err != nil {
		return err
	}
	name := operands[0]
	saved := config.Remote{URL: operands[1], Token: strings.TrimSpace(os.Getenv("WEB_TOKEN"))}
	if *caFile != "" {
		saved.CACert, err = filepath.Abs(*caFile)
		if err != nil {
			return err
		}
	}
	here, err := config.Locate(settings.Options)
	if err != nil {
		return err
	}
	instances, _ := roster.New(settings.Options, here.SharedDir()).Names() // one that cannot be listed cannot be confused with it
	if slices.Contains(instances, name) {
		return usagef("%s is an instance on this host; choose another name", name)
	}
	client, err := roster.Dial(saved)
	if err != nil {
		return exitError{err, exitUsage}
	}
	defer client.Close()
	if err := settings.Remotes().Add(name, saved); err != nil {
		return err
	}
	fmt.Printf("Saved %s. basalt attach %[1]s opens its console.\n", name)
	if status, err := client.Snapshot(ctx); err != nil {
		printWarnings([]string{err.Error()})
	} else if status.Process.ReadOnly {
		printWarnings([]string{"it is read-only; for commands, add it with its web.token in WEB_TOKEN"})
	}
	return nil
}

func runRemoteRemove(_ context.Context, args []string) error {
	flags := newFlags("remote remove", "NAME")
	settings := addConfigFlags(flags)
	operands, err := flags.exactly(args, 1)
	if err != nil {
		return err
	}
	if err := settings.Remotes().Remove(operands[0]); err != nil {
		return err
	}
	_, err = fmt.Printf("Removed %s.\n", operands[0])
	return err
}
