package cosmos

import (
	"bytes"
	"crypto/sha256"

	"github.com/basalt-indexer/basalt/internal/pure/protoscan"
)

// HashTx returns the hash by which a chain knows the transaction that a block holds as raw.
func HashTx(raw []byte) Hash { return sha256.Sum256(UnwrapTx(raw)) }

// UnwrapTx returns the transaction that a block holds as raw, which on nearly every chain is raw itself.
func UnwrapTx(raw []byte) []byte {
	if inner, wrapped := unwrapCelestiaTx(raw); wrapped {
		return inner
	}
	return raw
}

// unwrapCelestiaTx returns the transaction inside a BlobTx or an IndexWrapper. It goes by their
// shape, as Celestia itself does, since its testnets and forks have chain ids of their own.
func unwrapCelestiaTx(raw []byte) (inner []byte, wrapped bool) {
	const txField, blobField, typeField = 1, 2, 3
	const namespaceField, namespaceSize = 1, 28
	if !bytes.Contains(raw, []byte("\x1a\x04BLOB")) && !bytes.HasSuffix(raw, []byte("\x1a\x04INDX")) {
		return nil, false
	}
	var (
		wrapper      string
		blobs, sound int
	)
	message := protoscan.Of(raw)
	for field := range message.Fields() {
		switch field {
		case txField:
			inner = message.Bytes()
		case blobField:
			blobs++
			blob, namespace := protoscan.Of(message.Bytes()), 0
			blob.Within(namespaceField, func() { namespace = len(blob.Bytes()) })
			if blob.Err() == nil && namespace == namespaceSize {
				sound++
			}
		case typeField:
			wrapper = string(message.Bytes())
		}
	}
	return inner, message.Err() == nil && (wrapper == "INDX" || wrapper == "BLOB" && blobs > 0 && sound == blobs)
}
