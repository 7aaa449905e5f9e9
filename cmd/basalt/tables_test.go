package main

import (
	"strings"
	"testing"
)

func TestTheTablesFlagTakesAValueOrNone(t *testing.T) {
	for args, want := range map[string]string{
		"-tables": "true", "-tables -config x": "true", "--tables=blocks": "blocks", "-tables blocks,transactions -config x": "blocks transactions",
	} {
		flags := newFlags("", "")
		settings := addConfigFlags(flags).withTables(flags)
		if _, err := flags.parse(strings.Fields(args)); err != nil || strings.Join(settings.Tables, " ") != want {
			t.Errorf("%s: got %q, %v", args, settings.Tables, err)
		}
	}
}
