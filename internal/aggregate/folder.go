package aggregate

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/basalt-indexer/basalt/aggregates"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/pure/sqlscript"
)

const (
	scheduleFile   = "aggregates.yml"
	maxScriptBytes = 4 << 20
	maxJobs        = 200
)

// Folder is what an aggregates folder asks for, on top of the shipped scripts.
type Folder struct {
	Scripts []Script // In name order.
	Jobs    []Job    // In name order.
	// Problems name what could not be read and is left out. Warnings leave nothing out.
	Problems, Warnings []string

	// listsJobs is true if Jobs is the whole list, so that a job missing from it was removed.
	listsJobs bool
}

// Script is one SQL file.
type Script struct {
	Name, SQL string
	shipped   bool
}

// Job is SQL on a schedule.
type Job struct {
	Name     string `yaml:"-"`
	SQL      string `yaml:"sql"`
	Schedule string `yaml:"schedule"`
}

// Read reads dir. A file there replaces a shipped one of the same name. An absent
// dir leaves the shipped scripts, and an empty name leaves nothing.
func Read(dir string) Folder {
	var f Folder
	if dir == "" {
		return f
	}
	scripts := map[string]Script{}
	for _, s := range f.readScripts(aggregates.Shipped, "") {
		s.shipped = true
		scripts[s.Name] = s
	}
	for _, s := range f.readScripts(os.DirFS(dir), dir) {
		s.shipped = scripts[s.Name].shipped
		scripts[s.Name] = s
	}
	for _, name := range slices.Sorted(maps.Keys(scripts)) {
		f.Scripts = append(f.Scripts, scripts[name])
	}
	f.readJobs(filepath.Join(dir, scheduleFile))
	return f
}

func (f *Folder) readScripts(files fs.FS, dir string) []Script {
	entries, err := fs.ReadDir(files, ".")
	switch absent := errors.Is(err, fs.ErrNotExist); {
	case absent && !config.IsUsualAggregatesDir(dir):
		f.Warnings = append(f.Warnings, fmt.Sprintf("aggregates_dir %s does not exist, so only the built-in views are made", dir))
	case err != nil && !absent:
		f.Problems = append(f.Problems, fmt.Sprintf("aggregates_dir %s: %v", dir, errors.Unwrap(err)))
	}
	var scripts []Script
	for _, entry := range entries {
		name := entry.Name()
		if name == "aggregates.yaml" {
			f.Warnings = append(f.Warnings, fmt.Sprintf("%s is not read; name it %s", filepath.Join(dir, name), scheduleFile))
		}
		// Names with a leading dot are left behind by editors and by macOS.
		if entry.IsDir() || strings.HasPrefix(name, ".") || !strings.EqualFold(filepath.Ext(name), ".sql") {
			continue
		}
		if sql, err := readSQL(files, name); err != nil {
			f.Problems = append(f.Problems, fmt.Sprintf("%s: %v", filepath.Join(dir, name), err))
		} else {
			scripts = append(scripts, Script{Name: name, SQL: sql})
		}
	}
	return scripts
}

func readSQL(files fs.FS, name string) (string, error) {
	file, err := files.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sql, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxScriptBytes+1))
	switch {
	case err != nil:
		return "", err
	case len(sql) > maxScriptBytes:
		return "", errors.New("larger than the limit of 4 MiB; load data with basalt sql instead")
	case !utf8.Valid(sql) || bytes.IndexByte(sql, 0) >= 0:
		return "", errors.New("not UTF-8 text; save it as UTF-8")
	}
	return string(sql), nil
}

func (f *Folder) readJobs(path string) {
	var file struct {
		Refresh map[string]Job `yaml:"refresh"`
	}
	warnings, err := config.DecodeFile(path, &file)
	f.Warnings = append(f.Warnings, warnings...)
	if err == nil && len(file.Refresh) > maxJobs {
		err = fmt.Errorf("%s: %d jobs; at most %d are accepted", path, len(file.Refresh), maxJobs)
	}
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			f.Problems = append(f.Problems, strings.Split(err.Error(), "\n")...)
		}
		return
	}
	// An unknown key may be a misplaced job, which must not count as removed.
	f.listsJobs = len(warnings) == 0
	for _, name := range slices.Sorted(maps.Keys(file.Refresh)) {
		job := file.Refresh[name]
		job.Name = name
		job.Schedule = strings.TrimSpace(job.Schedule)
		if err := job.check(); err != nil {
			f.Problems = append(f.Problems, fmt.Sprintf("%s: refresh.%s: %v", path, name, err))
			f.listsJobs = false
		} else {
			f.Jobs = append(f.Jobs, job)
		}
	}
}

func (j Job) check() error {
	const maxName = 63 // pg_cron cuts longer ones.
	switch {
	case j.Name == "" || len(j.Name) > maxName:
		return fmt.Errorf("want a name of 1 to %d bytes", maxName)
	case strings.ContainsRune(j.Name+j.SQL, 0):
		return errors.New("holds a NUL character; remove it")
	case len(sqlscript.Split(j.SQL)) == 0:
		return errors.New("has no sql to run")
	}
	_, err := parseSchedule(j.Schedule)
	return err
}
