package main

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
)

// version is stamped by make. Without it, Go's own stamp of the module stands in.
var version string

func init() {
	register(command{name: "version", summary: "Print the version", run: runVersion})
	version = thisBuild().Version
}

// build is what `basalt version -json` prints.
type build struct {
	Version  string `json:"version"`
	Commit   string `json:"commit,omitempty"`
	Date     string `json:"date,omitempty"` // when the commit was made
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func thisBuild() build {
	b := build{Version: version, Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return b
	}
	b.Version = cmp.Or(version, info.Main.Version)
	for _, setting := range info.Settings {
		switch setting.Key {
		case "vcs.revision":
			b.Commit = setting.Value
		case "vcs.time":
			b.Date = setting.Value
		}
	}
	return b
}

func runVersion(_ context.Context, args []string) error {
	flags := newFlags("version", "")
	flags.String("config", "", "not read; every command takes it")
	asJSON := flags.Bool("json", false, "print JSON")
	if _, err := flags.parse(args); err != nil {
		return err
	}
	b := thisBuild()
	if *asJSON {
		return printJSON(b)
	}
	commit := ""
	if b.Commit != "" {
		commit = fmt.Sprintf("commit %.12s of %.10s, ", b.Commit, b.Date)
	}
	fmt.Printf("basalt %s (%s%s, %s)\n", b.Version, commit, b.Go, b.Platform)
	return nil
}
