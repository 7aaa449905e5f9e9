package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnInstanceHasItsOwnFileFolderAndSchema(t *testing.T) {
	dir := t.TempDir()
	own := filepath.Join(dir, "instances", "lava-test")
	if err := os.MkdirAll(own, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(own, "config.yml"), []byte("indexer: {fetch_workers: 3}"), 0o600); err != nil {
		t.Fatal(err)
	}
	vars := []string{"BASALT_CONFIG_DIR=" + dir, "BASALT_DATA_DIR=/data"}
	named := Options{Path: DefaultPath, Instance: "lava-test"}

	cfg := setup{vars: vars, flags: named}.load(t)
	same(t, "folders", []string{cfg.DataDir, cfg.SharedDir(), cfg.AggregatesDir}, []string{"/data/instances/lava-test", "/data", own + "/aggregates"})
	same(t, "schema, private server, workers", fmt.Sprint(cfg.Database.Schema, " ", !cfg.Database.Given, cfg.Indexer.FetchWorkers), "lava_test true 3")
	same(t, "named by a variable", setup{vars: append(vars, "BASALT_INSTANCE=lava-test"), flags: Options{Path: DefaultPath}}.load(t), cfg)

	named.PathGiven = true
	same(t, "workers with -config", setup{vars: vars, flags: named}.load(t).Indexer.FetchWorkers, 16)
	same(t, "named by its file", setup{vars: vars, file: "instance: b"}.load(t).DataDir, "/data/instances/b")
	same(t, "schema on a server of one's own", setup{file: "instance: b\ndatabase: {host: db}"}.load(t).Database.Schema, "b")
	same(t, "schema that was chosen", setup{file: "instance: b\ndatabase: {host: db, schema: c}"}.load(t).Database.Schema, "c")

	cfg = setup{vars: append(vars, "BASALT_INSTANCE=lava-test"), flags: Options{Path: DefaultPath, Instance: "default"}}.load(t)
	same(t, "default", []string{cfg.Instance, cfg.DataDir, cfg.Database.Schema}, []string{"", "/data", "app"})
	setup{vars: vars, flags: Options{Path: DefaultPath, Instance: "lava-tset"}}.load(t, "the instance lava-tset is new")
}

func TestNamesThatCannotBeAFolderAndASchemaAreRefused(t *testing.T) {
	for _, name := range []string{"../up", "Main", "a_b", "1st", "a b", "app", "signals", "public", "pg-x", strings.Repeat("a", maxName+1)} {
		if _, _, err := (setup{flags: Options{Path: DefaultPath, Instance: name}}).try(t); err == nil || !strings.Contains(err.Error(), "-instance") {
			t.Errorf("%q: %v", name, err)
		}
		if Remotes(t.TempDir()).Add(name, Remote{URL: "http://x"}) == nil {
			t.Errorf("a remote was saved as %q", name)
		}
	}
}

func TestASchemaAloneStillMeansLocalhostAndSaysSo(t *testing.T) {
	cfg := setup{file: "database: {schema: testnet}"}.load(t, "use -instance NAME")
	same(t, "server", fmt.Sprint(cfg.Database.Given, " ", cfg.Database.ConnURL()), "true postgres://postgres@localhost:5432/postgres?sslmode=disable")
}

func TestRemotesAreKeptPrivatelyUpToTheirLimit(t *testing.T) {
	remotes := Remotes(filepath.Join(t.TempDir(), "new"))
	saved := Remote{URL: "https://indexer:8080", Token: "*1e3: #x", CACert: "/ca.pem"}
	for i := range maxRemotes {
		if err := remotes.Add(fmt.Sprint("r", i), saved); err != nil {
			t.Fatal(err)
		}
	}
	for name, want := range map[string]string{"r0": "already", "more": "the limit"} {
		if err := remotes.Add(name, Remote{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("adding %s: %v", name, err)
		}
	}
	if got, err := remotes.Read("r0"); got != saved || err != nil {
		t.Errorf("read %+v, %v", got, err)
	}
	if info, err := os.Stat(remotes.file("r0")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file: %v, %v", info, err)
	}
	if remotes.Remove("../new/r0") == nil || remotes.Remove("r0") != nil || remotes.Remove("r0") == nil {
		t.Error("want a remote removed by its name alone, and once")
	}
}
