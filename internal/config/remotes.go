package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

const (
	remotesFolder = "remotes"
	remoteSuffix  = ".yml"
	maxRemotes    = 100
)

// Remote is a Basalt on another host, saved under a name.
type Remote struct {
	URL    string `yaml:"url" secret:"url"`
	Token  string `yaml:"token,omitempty" secret:"value"`
	CACert string `yaml:"cacert,omitempty"`
}

// Remotes is the folder of the saved remotes, a file each.
type Remotes string

// Remotes returns the remotes that are saved in the config folder.
func (o Options) Remotes() Remotes { return Remotes(filepath.Join(o.Dir(), remotesFolder)) }

func (r Remotes) file(name string) string { return filepath.Join(string(r), name+remoteSuffix) }

// Names lists the remotes in order.
func (r Remotes) Names() (names []string, err error) {
	entries, err := os.ReadDir(string(r))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), remoteSuffix); ok && CheckName(name) == nil {
			names = append(names, name)
		}
	}
	return names, err
}

// Read returns the remote of a name that Names lists.
func (r Remotes) Read(name string) (remote Remote, err error) {
	_, err = DecodeFile(r.file(name), &remote)
	return remote, err
}

// Add saves a remote under a new name, for its owner's eyes only.
func (r Remotes) Add(name string, remote Remote) error {
	names, err := r.Names()
	switch invalid := CheckName(name); {
	case invalid != nil:
		return &Error{Problems: []string{invalid.Error()}}
	case err != nil:
		return err
	case slices.Contains(names, name):
		return &Error{Problems: []string{fmt.Sprintf("there is a remote %s already; remove it first, or edit %s", name, r.file(name))}}
	case len(names) >= maxRemotes:
		return &Error{Problems: []string{fmt.Sprintf("%d remotes are saved, which is the limit; remove one", len(names))}}
	}
	content, err := yaml.Marshal(remote)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(string(r), 0o755); err != nil {
		return err
	}
	return os.WriteFile(r.file(name), content, 0o600)
}

// Remove forgets a remote.
func (r Remotes) Remove(name string) error {
	names, err := r.Names()
	if err != nil {
		return err
	}
	if !slices.Contains(names, name) {
		return &Error{Problems: []string{fmt.Sprintf("there is no remote %.50q in %s; basalt status -all lists them", name, r)}}
	}
	return os.Remove(r.file(name))
}
