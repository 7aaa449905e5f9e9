package kv

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// checkUnlocked returns ErrInUse if a node holds a database's lock file. Pebble and C++ LevelDB
// lock it with fcntl and goleveldb with flock, and neither kind of lock sees the other.
func checkUnlocked(path string) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close()

	// A file system that has no locks fails both calls, and then no node can be running on it.
	holder := unix.Flock_t{Type: unix.F_RDLCK}
	err = unix.FcntlFlock(file.Fd(), unix.F_GETLK, &holder)
	if err == nil && holder.Type != unix.F_UNLCK {
		return ErrInUse
	}
	// There is no asking about a flock, only taking it. Closing the file gives it back.
	err = unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return ErrInUse
	}
	return nil
}
