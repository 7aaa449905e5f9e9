// Package geth_test runs the wallet pipeline against a real go-ethereum node.
package geth_test

import (
	"crypto/ecdsa"
	"math"
	"math/big"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/eth"
	"github.com/ethereum/go-ethereum/eth/catalyst"
	"github.com/ethereum/go-ethereum/eth/ethconfig"
	"github.com/ethereum/go-ethereum/eth/filters"
	"github.com/ethereum/go-ethereum/eth/tracers"
	_ "github.com/ethereum/go-ethereum/eth/tracers/native" // the callTracer
	"github.com/ethereum/go-ethereum/ethclient"
	"github.com/ethereum/go-ethereum/node"
	"github.com/ethereum/go-ethereum/p2p"
	"github.com/ethereum/go-ethereum/params"
	"github.com/ethereum/go-ethereum/rpc"

	"github.com/basalt-indexer/basalt/e2e/harness"
)

var (
	pool  = common.HexToAddress("0xf001000000000000000000000000000000000001")
	alpha = common.HexToAddress("0xa1fa000000000000000000000000000000000002") // 18 decimals
	bravo = common.HexToAddress("0xb4a0000000000000000000000000000000000003") // 6 decimals
)

// units returns whole tokens in base units.
func units(whole, decimals int64) *big.Int {
	return new(big.Int).Mul(big.NewInt(whole), new(big.Int).Exp(big.NewInt(10), big.NewInt(decimals), nil))
}

type account struct {
	key     *ecdsa.PrivateKey
	address common.Address
}

func newAccount(name string) account {
	key := crypto.ToECDSAUnsafe(crypto.Keccak256([]byte(name)))
	return account{key, crypto.PubkeyToAddress(key.PublicKey)}
}

// chain is a go-ethereum node on chain 1337 that makes a block when told to.
type chain struct {
	t      *testing.T
	url    string
	client *ethclient.Client
	beacon *catalyst.SimulatedBeacon
	bank   account // holds coin and both tokens
}

func (c *chain) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func startChain(t *testing.T, forks ...func(*params.ChainConfig)) *chain {
	c := &chain{t: t, bank: newAccount("bank")}
	plenty := common.BigToHash(units(1_000_000, 18))
	token := func(symbol string, decimals int) types.Account {
		return types.Account{Code: tokenCode(symbol, decimals, pool), Balance: new(big.Int), Storage: map[common.Hash]common.Hash{
			common.BytesToHash(c.bank.address[:]): plenty, common.BytesToHash(pool[:]): plenty,
		}}
	}
	genesis := core.DeveloperGenesisBlock(30_000_000, &c.bank.address)
	for _, fork := range forks {
		fork(genesis.Config)
	}
	genesis.Alloc[alpha], genesis.Alloc[bravo] = token("ALPHA", 18), token("BRAVO", 6)
	genesis.Alloc[pool] = types.Account{Code: poolCode(), Balance: new(big.Int)}

	stack, err := node.New(&node.Config{
		HTTPHost: "127.0.0.1", HTTPModules: []string{"eth", "debug"}, HTTPTimeouts: rpc.DefaultHTTPTimeouts, P2P: p2p.Config{NoDiscovery: true, NoDial: true},
	})
	c.must(err)
	t.Cleanup(func() { stack.Close() })
	config := ethconfig.Defaults
	config.Genesis, config.SyncMode, config.TxPool.NoLocals = genesis, ethconfig.FullSync, true
	config.EthDiscoveryURLs, config.SnapDiscoveryURLs = []string{}, []string{}
	config.Miner.Recommit = math.MaxInt64 // a slow machine must not end a block early
	backend, err := eth.New(stack, &config)
	c.must(err)
	stack.RegisterAPIs([]rpc.API{{Namespace: "eth", Service: filters.NewFilterAPI(filters.NewFilterSystem(backend.APIBackend, filters.Config{}))}})
	stack.RegisterAPIs(tracers.APIs(backend.APIBackend))
	c.must(stack.Start())
	c.beacon, err = catalyst.NewSimulatedBeacon(0, common.Address{}, backend)
	c.must(err)
	c.url, c.client = stack.HTTPEndpoint(), ethclient.NewClient(stack.Attach())
	c.mine(1)
	return c
}

func (c *chain) mine(blocks int) {
	for range blocks {
		c.beacon.Commit()
	}
}

func (c *chain) head() *types.Header {
	header, err := c.client.HeaderByNumber(c.t.Context(), nil)
	c.must(err)
	return header
}

// rewind abandons the blocks above one, and their transactions.
func (c *chain) rewind(to *types.Header) {
	c.must(c.beacon.Fork(to.Hash()))
	// The node puts the abandoned transactions back in its pool.
	harness.Eventually(c.t, "the abandoned transactions to return", func() bool {
		pending, err := c.client.PendingTransactionCount(c.t.Context())
		return err == nil && pending > 0
	})
	c.beacon.Rollback()
}

// send puts a transaction in a block of its own.
func (c *chain) send(from account, to common.Address, value *big.Int, data []byte) (receipt *types.Receipt) {
	c.t.Helper()
	ctx := c.t.Context()
	nonce, err := c.client.NonceAt(ctx, from.address, nil)
	c.must(err)
	tx := types.MustSignNewTx(from.key, types.LatestSigner(params.AllDevChainProtocolChanges), &types.DynamicFeeTx{
		ChainID: params.AllDevChainProtocolChanges.ChainID, Nonce: nonce, To: &to, Value: value, Data: data,
		Gas: 2_000_000, GasTipCap: big.NewInt(params.GWei), GasFeeCap: big.NewInt(10 * params.GWei),
	})
	// The pool learns of a new block, and the index of a transaction, a moment late.
	harness.Eventually(c.t, "the node to take the transaction", func() bool { return c.client.SendTransaction(ctx, tx) == nil })
	c.mine(1)
	harness.Eventually(c.t, "the receipt", func() bool {
		receipt, err = c.client.TransactionReceipt(ctx, tx.Hash())
		return err == nil
	})
	return receipt
}

func (c *chain) transfer(from account, token, to common.Address, amount *big.Int) *types.Receipt {
	return c.send(from, token, nil, calldata("transfer(address,uint256)", to.Big(), amount))
}

func (c *chain) swap(from account, give common.Address, given *big.Int, get common.Address, got *big.Int) *types.Receipt {
	return c.send(from, pool, nil, calldata(swapFunction, give.Big(), given, get.Big(), got))
}
