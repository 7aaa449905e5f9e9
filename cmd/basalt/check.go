package main

import (
	"errors"
	"fmt"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/monitor/remote"
	"github.com/basalt-indexer/basalt/internal/pure/text"
)

// checkHealth is `status -check`, given the outcome of asking for the status. A process that
// does not answer is not healthy either.
func checkHealth(status monitor.Status, err error, asJSON bool) error {
	switch {
	case errors.Is(err, remote.ErrNoProcess), errors.Is(err, remote.ErrUnreachable):
		return exitError{fmt.Errorf("not healthy: %w", err), exitHoles}
	case err != nil:
		return err
	case status.Problems == nil:
		return errors.New("that Basalt is too old to be checked; ask its /readyz")
	}
	reasons := status.Unhealthy()
	if asJSON {
		err = printJSON(status)
	} else {
		printVerdict(status, reasons)
	}
	if len(reasons) > 0 {
		return exitError{errors.New("not healthy"), exitHoles}
	}
	return err
}

func printVerdict(status monitor.Status, reasons []string) {
	if len(reasons) == 0 {
		fmt.Println("healthy")
	}
	for _, reason := range reasons {
		fmt.Println(text.Clean(reason))
	}
	for _, p := range status.Problems {
		if p.Severity == monitor.Warning {
			fmt.Println("warning:", text.Clean(p.String()))
		}
	}
}
