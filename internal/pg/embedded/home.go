package embedded

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
)

// The contents of a server's home folder.
const (
	dataFolder  = "data"
	logFile     = "server.log"
	usersLock   = "users.lock"   // Shared by every process that uses the server.
	keeperLock  = "keeper.lock"  // Held by the keeper for as long as it lives.
	pauseLock   = "pause.lock"   // Held to keep the keeper from restarting the server.
	stewardLock = "steward.lock" // Held by the one process that may start a keeper, if there is such a one.
)

const (
	homeFolder = "postgres" // In the data directory.
	superuser  = "postgres"
)

// home is the folder that holds one server. All access goes through root, so
// that links left by the server's user cannot lead root's writes elsewhere.
type home struct {
	path  string
	root  *os.Root
	owner *syscall.Credential // Whom PostgreSQL runs as; nil unless we are root.
}

func openHome(path string) (*home, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	h := &home{path: path}
	err = os.MkdirAll(path, 0o700)
	if err == nil {
		h.root, err = os.OpenRoot(path)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; run as the folder's owner, or choose another with -data-dir", err)
	}
	if err := h.claim(); err != nil {
		h.close()
		return nil, err
	}
	return h, nil
}

// claim closes the folder to others and, under root, hands it to an unprivileged user.
func (h *home) claim() error {
	info, err := h.root.Stat(".")
	if err != nil {
		return err
	}
	uid, gid := ownerOf(info)
	switch euid := os.Geteuid(); {
	case euid != 0 && int(uid) != euid:
		return fmt.Errorf("%s belongs to user %d; run as that user, or choose another folder with -data-dir", h.path, uid)
	case euid == 0 && uid != 0:
		h.owner = &syscall.Credential{Uid: uid, Gid: gid}
	case euid == 0:
		h.owner, err = unprivileged(filepath.Dir(h.path))
		if err != nil {
			return err
		}
		if err := h.root.Chown(".", int(h.owner.Uid), int(h.owner.Gid)); err != nil {
			return err
		}
	}
	return h.root.Chmod(".", 0o700)
}

func ownerOf(info fs.FileInfo) (uid, gid uint32) {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Uid, stat.Gid
	}
	return 0, 0
}

// unprivileged picks the user for a new server, since PostgreSQL refuses to run
// as root: the data folder's owner, or else a service account.
func unprivileged(dataDir string) (*syscall.Credential, error) {
	if info, err := os.Stat(dataDir); err == nil {
		if uid, gid := ownerOf(info); uid != 0 {
			return &syscall.Credential{Uid: uid, Gid: gid}, nil
		}
	}
	for _, name := range []string{"basalt", "postgres", "nobody"} {
		u, err := user.Lookup(name)
		if err != nil {
			continue
		}
		uid, uidErr := strconv.Atoi(u.Uid)
		gid, gidErr := strconv.Atoi(u.Gid)
		if uidErr == nil && gidErr == nil && uid != 0 {
			return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, nil
		}
	}
	return nil, errors.New("PostgreSQL cannot run as root, and there is no user basalt, postgres or nobody; add one with: useradd --system basalt")
}

func (h *home) close() { _ = h.root.Close() }

func (h *home) join(name string) string { return filepath.Join(h.path, name) }

// create opens a file that belongs to the server's user, whoever creates it.
func (h *home) create(name string, flag int) (*os.File, error) {
	f, err := h.root.OpenFile(name, os.O_CREATE|os.O_RDWR|flag, 0o600)
	if err != nil || h.owner == nil {
		return f, err
	}
	if err := f.Chown(int(h.owner.Uid), int(h.owner.Gid)); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (h *home) write(name string, flag int, content string) error {
	f, err := h.create(name, flag)
	if err != nil {
		return err
	}
	_, err = f.WriteString(content)
	return errors.Join(err, f.Sync(), f.Close())
}

// tryLock returns the locked file, or nil if another holds it. Closing it unlocks.
func (h *home) tryLock(name string, how int) (*os.File, error) {
	f, err := h.create(name, 0)
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(f.Fd()), how|syscall.LOCK_NB)
	if err == nil {
		return f, nil
	}
	_ = f.Close()
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, nil
	}
	return nil, fmt.Errorf("lock %s: %w", h.join(name), err)
}

// locked reports whether a lock of this kind would have to wait.
func (h *home) locked(name string, how int) bool {
	f, err := h.root.Open(name)
	if err != nil {
		return false
	}
	defer f.Close()
	return syscall.Flock(int(f.Fd()), how|syscall.LOCK_NB) != nil
}

// hasKeeper reports whether a keeper is alive.
func (h *home) hasKeeper() bool { return h.locked(keeperLock, syscall.LOCK_SH) }

// inUse reports whether some process holds the server, as opposed to a keeper stopping it.
func (h *home) inUse() bool {
	return h.locked(usersLock, syscall.LOCK_EX) && !h.locked(usersLock, syscall.LOCK_SH)
}
