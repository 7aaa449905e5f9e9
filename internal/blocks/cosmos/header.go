package cosmos

import (
	"crypto/sha256"
	"fmt"
	"time"
)

// Hash is a SHA-256 hash. The zero Hash is one that is not known.
type Hash [sha256.Size]byte

// EmptyHash is the hash of an empty list, such as a block's transactions when it has none.
var EmptyHash Hash = sha256.Sum256(nil)

// HashFrom returns the hash that bytes spell, or the zero Hash if they are of another length.
func HashFrom(bytes []byte) Hash {
	if len(bytes) != len(Hash{}) {
		return Hash{}
	}
	return Hash(bytes)
}

// Known reports whether h is not the zero Hash.
func (h Hash) Known() bool { return h != Hash{} }

// String spells h as nodes and explorers do.
func (h Hash) String() string { return fmt.Sprintf("%X", h[:]) }

// Links are the hashes that tie a block into its chain. A node may leave any of them out.
type Links struct {
	Hash          Hash
	Parent        Hash
	ParentResults Hash // the header's last_results_hash
}

// Header is what a node says of a block, apart from its results.
type Header struct {
	ChainID string
	Height  int64
	Time    time.Time
	Links
	DataHash Hash // of its transactions
	Size     int  // in bytes, or about that; 0 if the reply does not tell
	TxCount  int  // UnknownCount if the reply gave none
	Txs      []Tx // with their hashes; nil unless the reply held the whole block
	// These too come only with the whole block, and only if the Filter asks for them.
	RawTxs    [][]byte
	Consensus *Consensus
}

// UnknownCount is the TxCount of a header that came without its transactions or their number.
const UnknownCount = -1

// Genesis is where a chain begins.
type Genesis struct {
	Height int64
	Time   time.Time
}

// Differs reports whether two hashes are both known, and not the same.
func (h Hash) Differs(other Hash) bool { return h.Known() && other.Known() && h != other }
