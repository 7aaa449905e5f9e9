package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	// DefaultInstance is what lists and commands call the Basalt that was given no name.
	DefaultInstance = "default"
	// InstancesFolder holds a folder for each instance, both in the config folder and in the data folder.
	InstancesFolder = "instances"

	maxName = 40
)

// A name is also a folder, a systemd unit and, with underscores for its hyphens, a schema.
var nameForm = regexp.MustCompile(`^[a-z][a-z0-9-]*$`)

var takenNames = []string{DefaultInstance, "app", "signals", "public", "cron", "information-schema"}

// CheckName says why name cannot be that of an instance or a remote.
func CheckName(name string) error {
	switch {
	case len(name) > maxName || !nameForm.MatchString(name):
		return fmt.Errorf("got %.50q; want a name such as lava-testnet: up to %d of a-z, 0-9 and -, the first a letter", name, maxName)
	case slices.Contains(takenNames, name) || strings.HasPrefix(name, "pg-"):
		return fmt.Errorf("Basalt or PostgreSQL has its own use for the name %q; choose another", name)
	}
	return nil
}

// Dir returns the folder of the instances' configs and the saved remotes.
func (o Options) Dir() string {
	o.defaultGetenv()
	home := o.Getenv("HOME")
	xdg := o.Getenv("XDG_CONFIG_HOME")
	switch chosen := o.Getenv("BASALT_CONFIG_DIR"); {
	case chosen != "":
		return chosen
	case filepath.IsAbs(xdg):
		return filepath.Join(xdg, "basalt")
	case os.Geteuid() == 0 || home == "":
		return "/etc/basalt"
	}
	return filepath.Join(home, ".config", "basalt")
}

// Resolved returns the options with the instance's own file as their Path, if a flag or the
// environment names an instance and no file is named.
func (o Options) Resolved() Options {
	o.defaultGetenv()
	name := cmp.Or(o.Instance, strings.TrimSpace(o.Getenv("BASALT_INSTANCE")))
	if o.Path == DefaultPath && !o.PathGiven && CheckName(name) == nil {
		o.Path = filepath.Join(o.Dir(), InstancesFolder, name, DefaultPath)
		o.ownFile = true
	}
	return o
}

// readFile lets an instance lack its own file: flags and variables can do.
func (cfg *Config) readFile(c *checker, o Options) {
	if o.Path != "" && !(o.ownFile && absent(o.Path)) {
		cfg.applyFile(c, o.Path)
	}
}

func absent(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// resolveInstance gives a named instance its part of the data folder, and its schema.
func (cfg *Config) resolveInstance(c *checker, o Options) {
	if cfg.Instance == "" || cfg.Instance == DefaultInstance {
		cfg.Instance = ""
		return
	}
	if err := CheckName(cfg.Instance); err != nil {
		c.fail("instance", "%v", err)
		cfg.Instance = ""
		return
	}
	cfg.DataDir = filepath.Join(cfg.DataDir, InstancesFolder, cfg.Instance)
	if !c.given("database.schema") || cfg.Database.Schema == "" {
		cfg.Database.Schema = strings.ReplaceAll(cfg.Instance, "-", "_")
	}
	if o.ownFile && !c.given("aggregates_dir") {
		cfg.AggregatesDir = filepath.Join(filepath.Dir(o.Path), cfg.AggregatesDir)
	}
	if o.ownFile && absent(o.Path) && absent(cfg.DataDir) {
		c.warn("", "the instance %s is new, and has no %s; basalt status -all lists the others", cfg.Instance, o.Path)
	}
}

// IsUsualAggregatesDir reports whether dir is a default, which need not exist.
func IsUsualAggregatesDir(dir string) bool {
	parent, name := filepath.Split(filepath.Clean(dir))
	ofInstance := filepath.Base(filepath.Dir(filepath.Clean(parent))) == InstancesFolder
	return name == filepath.Base(Default().AggregatesDir) && (parent == "" || ofInstance)
}

// SharedDir returns the data folder as it was given, which holds the private PostgreSQL of all instances.
func (cfg *Config) SharedDir() string {
	if cfg.Instance == "" {
		return cfg.DataDir
	}
	return filepath.Dir(filepath.Dir(cfg.DataDir))
}

// Locate is Load for finding a running process, whose file may have gone wrong since its start, or
// may need variables that only its service has. Nothing is validated but the instance's name.
func Locate(o Options) (*Config, error) {
	o = o.Resolved()
	cfg := Default()
	c := newChecker()
	cfg.readFile(c, o)
	cfg.applyEnv(c, o.Getenv)
	cfg.applyFlags(c, o)
	c.problems = nil
	cfg.resolveDataDir(c, o.Getenv)
	cfg.resolveInstance(c, o)
	return cfg, c.err()
}

// SchemaAdvice says how these settings get a schema of their own on the same server.
func (cfg *Config) SchemaAdvice() string {
	switch {
	case cfg.Database.Given:
		return "choose another database.schema"
	case cfg.File != "" && cfg.Instance == "":
		return fmt.Sprintf("add the line \"instance: NAME\" to %s", cfg.File)
	case cfg.File != "":
		return "give this config another instance's name"
	}
	return "add -instance NAME, with a new name, to this and later commands"
}
