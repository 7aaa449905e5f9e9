package export

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	bufferBytes = 256 << 10
	// After every syncBytes a file is synced in the background, which leaves little to wait for at its end.
	syncBytes = 16 << 20
)

// output is the file that rows now go to.
type output struct {
	Export
	layout  parquetLayout
	written Written

	encoder encoder // nil while nothing is open
	buffer  *bufio.Writer
	to      io.Writer
	file    *os.File
	name    string    // that file is to get; "" if it has it
	day     time.Time // of its rows, if there is a file a day

	unsynced int // bytes since the last sync began
	syncing  errgroup.Group
}

func (o *output) Write(data []byte) (int, error) {
	n, err := o.to.Write(data)
	o.written.Bytes += int64(n)
	o.unsynced += n
	if o.name != "" && o.unsynced >= syncBytes && o.syncing.TryGo(o.file.Sync) {
		o.unsynced = 0
	}
	return n, err
}

func (o *output) open(path string) error {
	o.to = o.Out
	if path != "" {
		if err := o.create(path); err != nil {
			return fmt.Errorf("cannot write %s; check -o: %w", path, err)
		}
		o.to = o.file
	}
	o.buffer = bufio.NewWriterSize(o, bufferBytes)
	switch o.Format {
	case Parquet:
		o.encoder = newParquet(o.buffer, o.layout)
	case JSON:
		o.encoder = &jsonLines{out: o.buffer, rows: o.Table.Encoder()}
	default:
		o.encoder = newCSV(o.buffer, o.Table)
	}
	return nil
}

// create opens a hidden file beside path. A link, a pipe or a device is written to as it is.
func (o *output) create(path string) (err error) {
	if there, err := os.Lstat(path); err == nil && !there.Mode().IsRegular() {
		o.name = ""
		o.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	o.name = path
	o.syncing.SetLimit(1)
	o.file, err = os.OpenFile(filepath.Join(filepath.Dir(path), ".basalt-export-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	return err
}

// turnTo has the file of a time's day open.
func (o *output) turnTo(at time.Time) error {
	if o.encoder != nil && !at.Before(o.day) && at.Sub(o.day) < 24*time.Hour {
		return nil
	}
	day := at.UTC().Truncate(24 * time.Hour)
	if day.Before(o.day) {
		return fmt.Errorf("a row of %s comes after those of %s, so the table cannot be split by day; basalt verify finds the wrong rows",
			day.Format(time.DateOnly), o.day.Format(time.DateOnly))
	}
	if err := o.close(); err != nil {
		return err
	}
	o.day = day
	return o.open(filepath.Join(o.Path, fmt.Sprintf("%s_%s.%s", o.Table.Name, day.Format(time.DateOnly), o.Format)))
}

// close completes the open file, if there is one.
func (o *output) close() error {
	if o.encoder == nil {
		return nil
	}
	err := o.encoder.finish()
	o.encoder = nil
	if err == nil {
		err = o.buffer.Flush()
	}
	if err != nil || o.file == nil {
		return err
	}
	if o.name != "" {
		// The system reports a failed write to one sync only, so each one's error counts.
		err = errors.Join(o.syncing.Wait(), o.file.Sync())
	}
	err = errors.Join(err, o.file.Close())
	if err == nil && o.name != "" {
		err = os.Rename(o.file.Name(), o.name)
	}
	if err == nil {
		o.file = nil
		o.written.Files++
	}
	return err
}

// abandon removes a file that was not completed.
func (o *output) abandon() {
	if o.file == nil {
		return
	}
	_ = o.syncing.Wait()
	_ = o.file.Close()
	if o.name != "" {
		_ = os.Remove(o.file.Name())
	}
}
