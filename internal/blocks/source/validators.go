package source

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/fleet"
)

// ValidatorsPerPage is the most that a node lists at once.
const ValidatorsPerPage = 100

// rememberedSets bounds the validator sets that a node's batches share.
const rememberedSets = 64

// SetReader is a Reader that can list the validators of a height.
type SetReader interface {
	// ValidatorSet returns them in the order of their votes. count is how many to expect.
	ValidatorSet(ctx context.Context, batch *Batch, height int64, count int) ([]cosmos.Address, error)
}

// validatorSets is what is known of a node's validator sets.
type validatorSets struct {
	mu          sync.Mutex
	byHash      map[cosmos.Hash][]cosmos.Address
	pausedUntil time.Time // after the node has refused the method
}

// nameAbsent gives addresses to the absent votes of the blocks up to last, and returns the last
// height that it has dealt with. Where the node cannot tell, they stay without.
func (b *Batch) nameAbsent(ctx context.Context, last int64) (done int64, err error) {
	var setHash cosmos.Hash // of the block before; the first block of the batch has none
	for height := b.Heights.From; height <= last; height++ {
		consensus := b.Block(height).Consensus
		if slices.ContainsFunc(consensus.Votes, func(v cosmos.Vote) bool { return !v.Address.Known() }) {
			set, err := b.validatorSet(ctx, height-1, setHash, len(consensus.Votes))
			if err != nil {
				return height - 1, err
			}
			nameVotes(consensus.Votes, set)
		}
		setHash = consensus.ValidatorHash
	}
	return last, nil
}

// nameVotes believes a set only if it has each signer in the place of its vote.
func nameVotes(votes []cosmos.Vote, set []cosmos.Address) {
	if !slices.EqualFunc(votes, set, func(v cosmos.Vote, a cosmos.Address) bool { return !v.Address.Known() || v.Address == a }) {
		return
	}
	for i := range votes {
		votes[i].Address = set[i]
	}
}

// validatorSet returns nil, and no error, if the node will not tell however often it is asked.
func (b *Batch) validatorSet(ctx context.Context, height int64, hash cosmos.Hash, count int) ([]cosmos.Address, error) {
	known := &b.node.sets
	known.mu.Lock()
	set, paused := known.byHash[hash], time.Now().Before(known.pausedUntil)
	known.mu.Unlock()
	reader, able := b.node.reader.(SetReader)
	if set != nil || paused || !able || !b.node.kind.Local && height < b.node.describe().Holds.From {
		return set, nil
	}
	set, err := reader.ValidatorSet(ctx, b, height, count)

	known.mu.Lock()
	defer known.mu.Unlock()
	switch class := fleet.ClassOf(err); {
	case class == fleet.Unsupported || class == fleet.Rejected:
		known.pausedUntil = time.Now().Add(HintLife)
		return nil, nil
	case class == fleet.Pruned || err != nil && strings.Contains(err.Error(), "not find validator set"):
		return nil, nil
	case err == nil && hash.Known():
		if known.byHash == nil || len(known.byHash) >= rememberedSets {
			known.byHash = map[cosmos.Hash][]cosmos.Address{}
		}
		known.byHash[hash] = set
	}
	return set, err
}

// CheckValidators keeps a node that never ends its list of validators from filling the memory.
func CheckValidators(count int) error {
	if count > cosmos.MaxValidators {
		return BadReplyf("a list has more than %d validators", cosmos.MaxValidators)
	}
	return nil
}

// InPages returns count validators, or all that there are, from pages of ValidatorsPerPage.
// The first page is number 0.
func InPages(count int, page func(number int) ([]cosmos.Address, error)) (set []cosmos.Address, err error) {
	for number := 0; len(set) < count && len(set) == number*ValidatorsPerPage; number++ {
		listed, err := page(number)
		if err != nil {
			return nil, err
		}
		set = append(set, listed...)
	}
	return set, nil
}
