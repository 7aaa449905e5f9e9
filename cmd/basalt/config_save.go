package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"

	"golang.org/x/term"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

func runConfigSave(ctx context.Context, args []string) error {
	flags := newFlags("config save", targetOperand)
	yes := flags.Bool("yes", false, "write without asking")
	asJSON := flags.Bool("json", false, "print JSON; without -yes, nothing is written")
	target, err := parseTarget(flags, args, 0)
	if err != nil {
		return err
	}
	client, _, err := target.connect(ctx)
	if err != nil {
		return err
	}
	defer client.Close()
	return save(ctx, client, *yes, *asJSON)
}

// save shows what would be written to the config file, and writes it if the operator agrees.
func save(ctx context.Context, process monitor.Monitor, yes, asJSON bool) error {
	result, err := process.Do(ctx, monitor.Command{Op: monitor.SaveConfig})
	if err != nil {
		return err
	}
	if result.Confirm == "" || asJSON && !yes {
		return printResult(result, asJSON, outcomeOf(result))
	}
	if !yes {
		if err := printResult(result, false, result); err != nil {
			return err
		}
		if !agrees(ctx) {
			return errors.New("nothing was written; -yes writes without asking")
		}
	}
	result, err = process.Do(ctx, monitor.Command{Op: monitor.SaveConfig, Confirm: result.Confirm})
	if err != nil {
		return err
	}
	if !yes { // the details are on the screen
		result = monitor.Result{Message: result.Message}
	}
	return printResult(result, asJSON, outcomeOf(result))
}

// agrees asks at the terminal. Without one, the answer is no.
func agrees(ctx context.Context) bool {
	if !term.IsTerminal(syscall.Stdin) {
		return false
	}
	fmt.Fprint(os.Stderr, "\nWrite it? [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case typed := <-answer:
		return typed == "y" || typed == "yes"
	case <-ctx.Done():
		return false
	}
}
