// Package chainblocks stores a row for each block in chain_blocks, with who signed it, and keeps
// the validators' monikers.
package chainblocks

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"slices"
	"strconv"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/dictionary"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/pg"
)

// Name is the name of the handler and of its table.
const Name = "chain_blocks"

//go:embed migrations/*.sql
var migrations embed.FS

// Handler implements events.Handler and events.BlockHandler.
type Handler struct{ table events.Table }

// New returns the handler.
func New() *Handler {
	return &Handler{events.Table{
		Name: Name,
		Key:  []string{"block_height"},
		Columns: []events.Column{
			{Name: "hash", Type: events.Binary}, {Name: "proposer", Type: events.Binary},
			{Name: "tx_count", Type: events.Integer32}, {Name: "absent", Type: events.Integer32},
			{Name: "validator_set_id", Type: events.Dictionary}, {Name: "signed", Type: events.BitString},
		},
		Dicts: []*dictionary.Dict{dictionary.New("chain_validator_sets", "members")},
	}}
}

// Name implements events.Handler.
func (*Handler) Name() string { return Name }

// Filter implements events.Handler.
func (*Handler) Filter() cosmos.Filter { return cosmos.Filter{Consensus: true} }

// Table implements events.Handler.
func (h *Handler) Table() events.Table { return h.table }

// Setup implements events.Handler.
func (*Handler) Setup(ctx context.Context, db *pg.DB) error {
	return events.ExplainTakenName(db.Migrate(ctx, "chainblocks", migrations))
}

// NewDecoder implements events.Handler.
func (*Handler) NewDecoder() events.Decoder { return nil }

// NewBlockDecoder implements events.BlockHandler.
func (*Handler) NewBlockDecoder() events.BlockDecoder { return (&decoder{}).decode }

// decoder remembers the validator set of the block before, since it is nearly always the same.
type decoder struct {
	set     []cosmos.Address
	members []byte
}

func (d *decoder) decode(block *cosmos.Block, rows *events.Rows) {
	var hash, proposer []byte
	if block.Hash.Known() {
		hash = block.Hash[:]
	}
	if block.Consensus.Proposer.Known() {
		proposer = block.Consensus.Proposer[:]
	}
	var named []cosmos.Vote
	absent := 0
	for _, vote := range block.Consensus.Votes {
		if vote.Address.Known() {
			named = append(named, vote)
		}
		if !vote.Signed {
			absent++
		}
	}
	rows.BeginFor(cosmos.NoTx)
	rows.Bytes(hash)
	rows.Bytes(proposer)
	rows.Int32(int32(len(block.Txs)))
	rows.Int32(int32(absent))
	d.addVotes(named, rows)
	if unnamed := len(block.Consensus.Votes) - len(named); unnamed > 0 {
		rows.Anomaly(0, "signed", events.Missing, []byte("the node did not name "+strconv.Itoa(unnamed)+" of the validators"))
	}
}

// addVotes fills the columns of the set and the bits, with the votes ordered by address.
// A commit's own order is by voting power, and would make a new set with every delegation.
func (d *decoder) addVotes(votes []cosmos.Vote, rows *events.Rows) {
	if len(votes) == 0 {
		rows.Null()
		rows.Null()
		return
	}
	slices.SortFunc(votes, func(a, b cosmos.Vote) int { return bytes.Compare(a.Address[:], b.Address[:]) })
	set := make([]cosmos.Address, len(votes))
	signed := make([]bool, len(votes))
	for i, vote := range votes {
		set[i], signed[i] = vote.Address, vote.Signed
	}
	if !slices.Equal(set, d.set) {
		d.set, d.members = set, nil
		for _, address := range set {
			d.members = fmt.Appendf(d.members, " %X", address[:])
		}
	}
	rows.Name(d.members[1:])
	rows.Bits(signed)
}
