package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/monitor/remote"
	"github.com/basalt-indexer/basalt/internal/roster"
)

// targetOperand is how the help shows the argument that chooses a process.
const targetOperand = "[NAME or URL]"

// target is a running process: the one at a URL, or else one on the data directory.
type target struct {
	config   *config.Config
	options  config.Options
	name     string        // of the instance or the remote, if the operand was one
	remote   config.Remote // without a URL for a process on this host
	pid      int
	operands []string // those before the name or the URL
}

// parseTarget adds the flags that choose a process, and parses args: so many operands, and then
// perhaps an instance, a saved remote or a URL.
func parseTarget(flags flagSet, args []string, wanted int) (t target, err error) {
	settings := addConfigFlags(flags)
	flags.IntVar(&t.pid, "pid", 0, "the process `id`, where several run on the data directory")
	caFile := flags.String("cacert", "", "a PEM `file` with the certificate of an https URL, or of its issuer; by default web.tls.cert")
	operands, err := flags.parse(args)
	if err != nil {
		return t, err
	}
	if len(operands) < wanted {
		return t, flags.missingOperand()
	}
	t.operands, operands = operands[:wanted], operands[wanted:]
	if len(operands) == 1 {
		err = t.choose(operands[0], settings)
	}
	if len(operands) > 1 || t.remote.URL != "" && t.pid != 0 {
		return t, usagef("name one process, by its name, by its URL or with -pid; see basalt %s -h", flags.Name())
	} else if err != nil {
		return t, err
	}
	t.config, err = settings.load()
	if err != nil && t.remote.URL == "" {
		// An instance's file is read unasked, and may need variables that only its service has.
		// Nor does a process that is named by its id need more of the file than where to look.
		if located, notLocated := config.Locate(settings.Options); notLocated == nil && (located.Instance != "" || t.pid != 0) {
			t.config, err = located, nil
		}
	}
	if err != nil {
		return t, err
	}
	t.options = settings.Options
	t.remote.CACert = cmp.Or(*caFile, t.remote.CACert)
	if t.name == "" { // a saved remote gets no token but its own
		t.remote.Token = t.config.Web.Token
	}
	return t, nil
}

// choose takes the operand for an instance, or else a saved remote, or else a URL.
func (t *target) choose(operand string, settings *configFlags) error {
	here, err := config.Locate(settings.Options)
	if err != nil {
		return err
	}
	// Someone who may not read these folders can still give a URL.
	instances, _ := roster.New(settings.Options, here.SharedDir()).Names()
	remotes, _ := settings.Remotes().Names()
	if operand == config.DefaultInstance || slices.Contains(instances, operand) {
		t.name, settings.Instance = operand, operand
		return nil
	}
	// The token goes to that URL, so it is not taken from a file that merely lies about.
	if !settings.PathGiven {
		settings.Path = ""
	}
	if !slices.Contains(remotes, operand) {
		t.remote.URL = operand
		return nil
	}
	t.name = operand
	t.remote, err = settings.Remotes().Read(operand)
	if err == nil && t.remote.URL == "" {
		return usagef("the remote %s has no url; remove it, and add it again", operand)
	}
	return err
}

// named reports whether the operator has said which process is meant.
func (t target) named() bool {
	return t.name != "" || t.remote.URL != "" || t.pid != 0 || t.config.Instance != "" || t.options.Instance != "" || t.options.PathGiven
}

// roster lists the Basalts beside this one. The caller closes it.
func (t target) roster() *roster.Roster { return roster.New(t.options, t.config.SharedDir()) }

const connectTimeout = 10 * time.Second

// connect returns once the process has answered.
func (t target) connect(ctx context.Context) (client *remote.Client, first monitor.Status, err error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	if t.remote.URL == "" {
		client, err = remote.DialDir(ctx, t.config.DataDir, t.pid)
	} else {
		client, err = t.dialURL()
	}
	if err != nil && (t.remote.URL != "" || errors.Is(err, remote.ErrSeveral)) {
		return nil, first, exitError{err, exitUsage}
	} else if err != nil {
		return nil, first, t.withInstances(err)
	}
	first, err = client.Snapshot(ctx)
	if err != nil {
		client.Close()
		if t.name == "" && config.CheckName(t.remote.URL) == nil { // perhaps a mistyped name, and no host
			err = t.withInstances(err)
		}
		return nil, first, err
	}
	return client, first, nil
}

// withInstances adds to a failure to find a process the names that could have been meant.
func (t target) withInstances(err error) error {
	names, _ := t.roster().Names() // they are only a hint
	if len(names) == 0 {
		return err
	}
	return fmt.Errorf("%w. The instances here are %s; basalt status -all shows which run", err, strings.Join(names, ", "))
}

func (t target) dialURL() (*remote.Client, error) {
	client, err := roster.Dial(t.remote)
	if own := t.config.Web.TLS.Cert; err == nil && own != "" && t.remote.CACert == "" {
		_ = client.Trust(own) // a config may come from the host that has the file, and the system's roots may do
	}
	return client, err
}
