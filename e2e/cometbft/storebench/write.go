package main

import (
	"errors"
	"fmt"
	"time"

	dbm "github.com/cometbft/cometbft-db"
	abci "github.com/cometbft/cometbft/abci/types"
	"github.com/cometbft/cometbft/crypto/ed25519"
	"github.com/cometbft/cometbft/state"
	"github.com/cometbft/cometbft/store"
	"github.com/cometbft/cometbft/types"

	"github.com/basalt-indexer/basalt/e2e/cometbft/backends"
)

// Every busyEvery-th block has one transaction, of paymentsPerTx payments.
const busyEvery, paymentsPerTx = 10, 5

var genesisTime = time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)

// writeStore writes the block store and the state store of a chain, through CometBFT's own.
// It goes on from where an interrupted run ended.
func writeStore(folder, backend string, heights int64) (err error) {
	blockDB, err := backends.Open("blockstore", backend, folder)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, blockDB.Close()) }()
	stateDB, err := backends.Open("state", backend, folder)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stateDB.Close()) }()
	blocks := store.NewBlockStore(unsynced{blockDB})
	states := state.NewStore(unsynced{stateDB}, state.StoreOptions{})

	validator := ed25519.GenPrivKeyFromSecret([]byte("storebench")).PubKey()
	now, err := state.MakeGenesisState(&types.GenesisDoc{
		ChainID: "storebench-1", GenesisTime: genesisTime,
		Validators: []types.GenesisValidator{{PubKey: validator, Power: 1}},
	})
	if err != nil {
		return err
	}
	now.LastValidators = now.Validators
	validators := now.Validators.Hash()
	// The last block saved may lack its results, so those are written again.
	for height := max(1, blocks.Height()); height <= heights; height++ {
		txs, response := execute(height)
		if height > blocks.Height() {
			block := types.MakeBlock(height, txs, commitOf(height-1, now.LastBlockID), nil)
			block.Populate(now.Version.Consensus, now.ChainID, genesisTime.Add(time.Duration(height)*time.Second), now.LastBlockID,
				validators, validators, nil, response.AppHash, now.LastResultsHash, validator.Address())
			parts, err := block.MakePartSet(types.BlockPartSizeBytes)
			if err != nil {
				return err
			}
			now.LastBlockID = types.BlockID{Hash: block.Hash(), PartSetHeader: parts.Header()}
			blocks.SaveBlock(block, parts, commitOf(height, now.LastBlockID))
		} else {
			now.LastBlockID = blocks.LoadBlockMeta(height).BlockID
		}
		now.LastBlockHeight = height
		now.LastResultsHash = state.TxResultsHash(response.TxResults)
		if err := states.SaveFinalizeBlockResponse(height, response); err != nil {
			return err
		}
	}
	return states.Save(now)
}

func commitOf(height int64, block types.BlockID) *types.Commit {
	if height == 0 {
		return &types.Commit{}
	}
	return &types.Commit{Height: height, BlockID: block, Signatures: []types.CommitSig{types.NewCommitSigAbsent()}}
}

func execute(height int64) ([]types.Tx, *abci.ResponseFinalizeBlock) {
	response := &abci.ResponseFinalizeBlock{AppHash: []byte("app")}
	if height%busyEvery != 0 {
		return nil, response
	}
	result := &abci.ExecTxResult{GasUsed: height}
	for i := range int64(paymentsPerTx) {
		result.Events = append(result.Events, abci.Event{Type: "lava_relay_payment", Attributes: []abci.EventAttribute{
			{Key: fmt.Sprint("CU.", i), Value: "10"},
			{Key: fmt.Sprint("chainID.", i), Value: fmt.Sprint("SPEC", i)},
			{Key: fmt.Sprint("provider.", i), Value: fmt.Sprint("lava@provider", height%97)},
			{Key: fmt.Sprint("relayNumber.", i), Value: "1"},
		}})
	}
	response.TxResults = []*abci.ExecTxResult{result}
	return []types.Tx{fmt.Append(nil, "payments of ", height)}, response
}

// unsynced spares a database the two waits for the disk that each height would cost.
type unsynced struct{ dbm.DB }

func (db unsynced) SetSync(key, value []byte) error { return db.Set(key, value) }
func (db unsynced) NewBatch() dbm.Batch             { return unsyncedBatch{db.DB.NewBatch()} }

type unsyncedBatch struct{ dbm.Batch }

func (b unsyncedBatch) WriteSync() error { return b.Write() }
