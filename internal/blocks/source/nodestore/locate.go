package nodestore

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/basalt-indexer/basalt/internal/blocks/source/nodestore/kv"
	"github.com/basalt-indexer/basalt/internal/fleet"
)

// The two databases in a node's data folder that Basalt reads.
const (
	blocksName = "blockstore.db"
	stateName  = "state.db"
)

const (
	useRPC      = "start the node and give its address with -rpc instead"
	unpackAgain = "unpack the whole snapshot again, into an empty folder"
)

var archiveName = regexp.MustCompile(`\.(tar|tgz|gz|lz4|zst|xz|bz2|zip)$`)

// locate returns the folder that holds the databases, given it, the node's home, or one of them.
func locate(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", refusef("%s does not exist; give the node's home folder, or its data folder", path)
	case err != nil:
		return "", cannotOpen(path, err)
	case !info.IsDir():
		return "", refusef("%s is a file; if it is a snapshot's archive, unpack it and give the folder", path)
	case filepath.Base(path) == blocksName || filepath.Base(path) == stateName:
		path = filepath.Dir(path)
	}
	for _, folder := range []string{path, filepath.Join(path, "data")} {
		_, noBlocks := os.Stat(filepath.Join(folder, blocksName))
		_, noState := os.Stat(filepath.Join(folder, stateName))
		_, noBadger := os.Stat(filepath.Join(folder, "blockstore", "KEYREGISTRY"))
		switch {
		case noBlocks == nil && noState == nil:
			return folder, nil
		case errors.Is(noBlocks, fs.ErrPermission):
			return "", cannotOpen(folder, noBlocks)
		case noBlocks == nil:
			return "", refusef("%s has %s but no %s, which holds the events; %s", folder, blocksName, stateName, unpackAgain)
		case noState == nil:
			return "", refusef("%s has %s but no %s; %s", folder, stateName, blocksName, unpackAgain)
		case noBadger == nil:
			return "", refusef("%s is BadgerDB, and %v; %s", folder, kv.ErrUnknown, useRPC)
		}
	}
	entries, _ := os.ReadDir(path) // only to give better advice
	for _, entry := range entries {
		if archiveName.MatchString(entry.Name()) {
			return "", refusef("%s has no %s; if %s is the snapshot, unpack it first", path, blocksName, entry.Name())
		}
	}
	return "", refusef("%s has no %s, nor a data folder with one; give the node's home folder, or the db_dir of its config.toml", path, blocksName)
}

// cannotOpen adds the way out to an error from opening a folder or a database.
func cannotOpen(path string, err error) error {
	switch {
	case errors.Is(err, kv.ErrInUse):
		return refusef("the node is running on %s; stop it, or leave the store out and give the node's address with -rpc", filepath.Dir(path))
	case errors.Is(err, kv.ErrUnknown):
		return refusef("%s: %v; %s", path, err, useRPC)
	case errors.Is(err, fs.ErrPermission):
		return refusef("%v; run Basalt as a user who may read the node's data folder", err)
	case errors.Is(err, kv.ErrBroken):
		return refusef("%s: %v; %s", path, err, unpackAgain)
	default:
		return refusef("%s: %v; check the disk, or %s", path, err, unpackAgain)
	}
}

// refusef returns the fault of a store that can serve nothing.
func refusef(format string, args ...any) error { return fleet.Faultf(fleet.Unusable, format, args...) }
