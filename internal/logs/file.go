package logs

import (
	"fmt"
	"os"
	"path/filepath"
)

// MaxFileBytes is the size at which a log file is set aside for a new one.
const MaxFileBytes = 16 << 20

// rotating appends to a file and keeps one full predecessor. Several processes
// may share it, so it asks the file system, not a counter, what is at the path.
type rotating struct {
	path  string
	limit int64
	file  *os.File
}

func openRotating(path string, limit int64) (*rotating, error) {
	r := &rotating{path: path, limit: limit}
	if err := r.open(); err != nil {
		return nil, fmt.Errorf("open the log file: %w", err)
	}
	return r, nil
}

func (r *rotating) open() error {
	if err := os.MkdirAll(filepath.Dir(r.path), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(r.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if r.file != nil {
		_ = r.file.Close() // nothing is buffered
	}
	r.file = f
	return nil
}

func (r *rotating) Write(lines []byte) (int, error) {
	if err := r.makeRoom(int64(len(lines))); err != nil {
		return 0, err
	}
	return r.file.Write(lines)
}

func (r *rotating) makeRoom(n int64) error {
	held, err := r.file.Stat()
	if err != nil {
		return err
	}
	if named, err := os.Stat(r.path); err != nil || !os.SameFile(held, named) {
		return r.open() // another process, or logrotate, moved it
	}
	if held.Size() == 0 || held.Size()+n <= r.limit {
		return nil
	}
	if err := os.Rename(r.path, r.path+".1"); err != nil {
		return err
	}
	return r.open()
}

func (r *rotating) Close() error { return r.file.Close() }
