package config

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/basalt-indexer/basalt/internal/pure/redact"
	"github.com/basalt-indexer/basalt/internal/pure/text"
	"github.com/basalt-indexer/basalt/internal/pure/yamledit"
)

// Revision is an edit of the config file that has not been written yet. It keeps the file's
// comments and order, and has been read back to say just what was meant.
type Revision struct {
	Path    string // absolute
	Changes []Change
	// Diff is the lines that change, without their secrets.
	Diff []string
	// Skipped says what a flag or a variable would override, and so is left out.
	Skipped []string
	// Saved is what Tuning.Filed becomes once the edit is written.
	Saved *Config

	options Options
	before  []byte
	loaded  *Config
	origins *checker
	text    *yamledit.Document
}

// openRevision reads the file as it is now. One that does not exist is empty.
func openRevision(o Options) (r *Revision, err error) {
	o = o.Resolved()
	if o.Path == "" {
		return nil, errors.New("there is no config file to write to; name one with -config")
	}
	r = &Revision{options: o}
	r.Path, err = filepath.Abs(o.Path)
	if err != nil {
		return nil, err
	}
	r.before, err = readFile(o.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	r.loaded, r.origins = loadText(o, r.before)
	if r.origins.err() != nil {
		return nil, r.origins.err()
	}
	r.text, err = yamledit.Open(r.before)
	if err != nil {
		return nil, r.cannotEdit(err)
	}
	return r, nil
}

func (r *Revision) cannotEdit(cause error) error {
	return &Error{Problems: []string{fmt.Sprintf("%s is left as it was, since %v; make the change by hand", r.Path, cause)}}
}

// readBack loads the edited text, and fills in the differences.
func (r *Revision) readBack() (*Config, error) {
	cfg, c := loadText(r.options, r.text.Bytes())
	if err := c.err(); err != nil {
		return nil, r.cannotEdit(fmt.Errorf("it would no longer load (%s)", c.problems[0]))
	}
	written := Default() // with the secrets that variables override
	_ = decodeBytes(newChecker(), r.Path, r.before, written)
	secrets := redact.New(append(cfg.Secrets(), written.Secrets()...))
	for _, line := range r.text.Diff() {
		r.Diff = append(r.Diff, text.Clean(secrets.Redact(line)))
	}
	cfg.Snapshotters = r.loaded.Snapshotters // they follow the first REST endpoint, and are never edited
	r.Changes = Diff(r.loaded, cfg)
	return cfg, nil
}

// Revise returns the edit that puts the tuning into the file that o names.
func (t Tuning) Revise(o Options) (*Revision, error) {
	r, err := openRevision(o)
	if err != nil {
		return nil, err
	}
	want := t.merge(r.loaded, true)
	failures := []error{
		revise(r, "indexer.fetch_workers", "", r.loaded.Indexer.FetchWorkers, &want.Indexer.FetchWorkers),
		revise(r, "indexer.fetch_batch_size", "", r.loaded.Indexer.FetchBatchSize, &want.Indexer.FetchBatchSize),
	}
	listed := r.loaded.Network.Endpoints
	for i, was := range listed {
		key, e := fmt.Sprintf("network.endpoints[%d]", i), &want.Network.Endpoints[i]
		failures = append(failures,
			revise(r, key+".max_in_flight", key+".path", was.MaxInFlight, &e.MaxInFlight),
			revise(r, key+".disabled", key+".path", was.Disabled, &e.Disabled))
	}
	if len(want.Network.Endpoints) > len(listed) && r.skips("network.endpoints", "network.endpoints") {
		want.Network.Endpoints = want.Network.Endpoints[:len(listed)]
	}
	for _, e := range want.Network.Endpoints[len(listed):] {
		failures = append(failures, r.text.Append([]string{"network", "endpoints"}, e.asYAML()))
	}
	if err := errors.Join(failures...); err != nil {
		return nil, r.cannotEdit(err)
	}
	got, err := r.readBack()
	if err != nil {
		return nil, err
	}
	for _, stray := range Diff(want, got) {
		if stray.What != reordered { // the folders of -store come last
			return nil, r.cannotEdit(fmt.Errorf("the edit would also change %s", stray.Key))
		}
	}
	r.Saved = t.filedAs(got)
	return r, nil
}

// revise sets key to *want. If a flag or a variable overrides the key, or decidedBy where that is
// given, it leaves the text alone and puts *want back to was.
func revise[T int | bool](r *Revision, key, decidedBy string, was T, want *T) error {
	if decidedBy == "" {
		decidedBy = key
	}
	if was == *want || r.skips(key, decidedBy) {
		*want = was
		return nil
	}
	path := strings.FieldsFunc(key, func(c rune) bool { return strings.ContainsRune(".[]", c) })
	return r.text.Set(path, fmt.Sprint(*want))
}

// skips reports whether a flag or a variable has set decidedBy, and then notes that key is left out.
func (r *Revision) skips(key, decidedBy string) bool {
	origin := r.origins.origin(decidedBy)
	if origin == "" || strings.HasPrefix(origin, r.options.Path+":") {
		return false
	}
	r.Skipped = append(r.Skipped, fmt.Sprintf("%s is not saved, since %s overrides the file", key, origin))
	return true
}

// asYAML writes what an endpoint that was added to a running process can have.
func (e Endpoint) asYAML() string {
	var keys []string
	if e.Name != "" {
		keys = append(keys, "name: "+strconv.Quote(e.Name))
	}
	keys = append(keys, "kind: "+e.Kind, "url: "+strconv.Quote(e.URL))
	var headers []string
	for _, name := range slices.Sorted(maps.Keys(e.Headers)) {
		headers = append(headers, fmt.Sprintf("%q: %q", name, e.Headers[name]))
	}
	if headers != nil {
		keys = append(keys, "headers: {"+strings.Join(headers, ", ")+"}")
	}
	if e.MaxInFlight > 0 {
		keys = append(keys, fmt.Sprint("max_in_flight: ", e.MaxInFlight))
	}
	if e.Disabled {
		keys = append(keys, "disabled: true")
	}
	return "{" + strings.Join(keys, ", ") + "}"
}

// Declare returns the edit that adds entries to events. Each is YAML as it stands after its dash.
func Declare(o Options, declarations []string) (*Revision, error) {
	r, err := openRevision(o)
	if err != nil {
		return nil, err
	}
	for _, declaration := range declarations {
		if err := r.text.Append([]string{"events"}, declaration); err != nil {
			return nil, r.cannotEdit(err)
		}
	}
	if _, err := r.readBack(); err != nil {
		return nil, err
	}
	isStray := func(c Change) bool { return c.What != added || !strings.HasPrefix(c.Key, "events[") }
	if len(r.Changes) != len(declarations) || slices.ContainsFunc(r.Changes, isStray) {
		return nil, r.cannotEdit(errors.New("the edit would change more than the list of events"))
	}
	return r, nil
}

// Digest tells this edit from any other. It gives away nothing of the lines that are not shown.
func (r *Revision) Digest() string {
	sum := sha256.Sum256([]byte(strings.Join(r.Diff, "\n")))
	return fmt.Sprintf("%x", sum[:6])
}

// Write changes the file, or makes it for its owner alone. It writes in place, since a new file
// would lose the owner, the links and a container's mount. After a failure the old text is back.
func (r *Revision) Write() error {
	now, err := readFile(r.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if !bytes.Equal(now, r.before) {
		return fmt.Errorf("%s has changed meanwhile, so it is left as it is; try again", r.Path)
	}
	_ = os.MkdirAll(filepath.Dir(r.Path), 0o755) // for a new instance; the next call explains a failure
	f, err := os.OpenFile(r.Path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return fmt.Errorf("%w; let Basalt's user write the file, or make the change by hand", err)
	}
	defer f.Close()
	if err := overwrite(f, r.text.Bytes()); err != nil {
		return errors.Join(err, overwrite(f, r.before))
	}
	return nil
}

func overwrite(f *os.File, content []byte) error {
	if _, err := f.WriteAt(content, 0); err != nil {
		return err
	}
	return errors.Join(f.Truncate(int64(len(content))), f.Sync())
}
