package main

import (
	"strings"
	"testing"
)

func TestFindCommand(t *testing.T) {
	for line, want := range map[string]string{
		"":                         "|",
		"-config verify -headless": "|-config verify -headless",
		"-config":                  "|-config",
		"dead retry 120 -json":     "dead retry|120 -json",
		"-config a.yml --data-dir=d verify -to 9": "verify|-config a.yml --data-dir=d -to 9",
		"help dead list": "dead list|-h",
	} {
		cmd, args, err := findCommand(strings.Fields(line))
		if got := cmd.name + "|" + strings.Join(args, " "); got != want || err != nil {
			t.Errorf("%q gave %q, %v; want %q", line, got, err, want)
		}
	}
	for _, line := range []string{"nothing", "dead", "dead nothing"} {
		if _, _, err := findCommand(strings.Fields(line)); exitCode(err) != exitUsage {
			t.Errorf("%q gave %v, want a usage error", line, err)
		}
	}
}
