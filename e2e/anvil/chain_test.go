// Package anvil_test trades on Uniswap V2's own contracts, on a real node, and
// holds what Basalt makes of it against the node's balances.
package anvil_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"math/big"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum"
	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/ethclient"

	"github.com/basalt-indexer/basalt/e2e/harness"
)

const gasPrice = 2_000_000_000

// bank is the first of the accounts that anvil funds.
var bank = common.HexToAddress("0xf39fd6e51aad88f6f4ce6ab8827279cfffb92266")

// units returns whole tokens in base units.
func units(whole, decimals int64) *big.Int {
	return new(big.Int).Mul(big.NewInt(whole), new(big.Int).Exp(big.NewInt(10), big.NewInt(decimals), nil))
}

// chain is anvil on chain 1337. It makes a block for each transaction, a minute after the last.
type chain struct {
	t      *testing.T
	url    string
	client *ethclient.Client
}

func (c *chain) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func startChain(t *testing.T) *chain {
	// The package's own command is a Node.js script around this program.
	program, err := exec.LookPath(filepath.Join("node_modules", "@foundry-rs", "anvil-"+runtime.GOOS+"-"+runtime.GOARCH, "bin", "anvil"))
	if err != nil {
		t.Skip("needs `make anvil-install`")
	}
	c := &chain{t: t}
	yesterday := time.Now().AddDate(0, 0, -1).Unix()
	anvil := exec.Command(program, "--host", "127.0.0.1", "--port", "0", "--chain-id", "1337", "--auto-impersonate",
		"--timestamp", strconv.FormatInt(yesterday, 10))
	anvil.Env = []string{"HOME=" + t.TempDir()}
	output, err := anvil.StdoutPipe()
	c.must(err)
	c.must(anvil.Start())
	t.Cleanup(func() {
		_ = anvil.Process.Kill()
		_ = anvil.Wait()
	})
	for lines := bufio.NewScanner(output); c.url == "" && lines.Scan(); {
		if address, found := strings.CutPrefix(lines.Text(), "Listening on "); found {
			c.url = "http://" + address
		}
	}
	go func() { _, _ = io.Copy(io.Discard, output) }()
	c.client, err = ethclient.Dial(c.url)
	c.must(err)
	c.must(c.client.Client().Call(nil, "anvil_setBlockTimestampInterval", 60))
	return c
}

// message is a transaction that has yet to be sent.
type message struct {
	to    *common.Address
	value *big.Int
	data  []byte
}

func payment(to common.Address, value *big.Int) message { return message{to: &to, value: value} }

func (m message) paying(value *big.Int) message {
	m.value = value
	return m
}

// try mines a transaction, which may fail.
func (c *chain) try(from common.Address, m message) (receipt *types.Receipt) {
	c.t.Helper()
	gas := uint64(8_000_000)
	if m.data == nil && !c.hasCode(*m.to) {
		gas = 21_000
	}
	var hash common.Hash
	c.must(c.client.Client().Call(&hash, "eth_sendTransaction", struct {
		From     common.Address  `json:"from"`
		To       *common.Address `json:"to,omitempty"`
		Value    *hexutil.Big    `json:"value,omitempty"`
		Data     hexutil.Bytes   `json:"data"`
		Gas      hexutil.Uint64  `json:"gas"`
		GasPrice hexutil.Uint64  `json:"gasPrice"`
	}{from, m.to, (*hexutil.Big)(m.value), m.data, hexutil.Uint64(gas), gasPrice}))
	harness.Eventually(c.t, "the receipt", func() bool {
		receipt, _ = c.client.TransactionReceipt(c.t.Context(), hash)
		return receipt != nil
	})
	return receipt
}

func (c *chain) send(from common.Address, m message) *types.Receipt {
	c.t.Helper()
	receipt := c.try(from, m)
	if receipt.Status != types.ReceiptStatusSuccessful {
		c.t.Fatalf("the transaction of block %d failed", receipt.BlockNumber)
	}
	return receipt
}

func (c *chain) hasCode(address common.Address) bool {
	code, err := c.client.CodeAt(c.t.Context(), address, nil)
	c.must(err)
	return len(code) > 0
}

func (c *chain) head() *types.Header {
	header, err := c.client.HeaderByNumber(c.t.Context(), nil)
	c.must(err)
	return header
}

// artifact is a compiled contract.
type artifact struct {
	ABI abi.ABI
	EVM struct{ Bytecode struct{ Object string } }
}

// published reads one of Uniswap's artifacts.
func (c *chain) published(pkg, name string) (a artifact) {
	data, err := os.ReadFile(filepath.Join("node_modules", "@uniswap", pkg, "build", name+".json"))
	c.must(err)
	c.must(json.Unmarshal(data, &a))
	return a
}

// compile returns the contracts of testdata/contracts.sol by name.
func (c *chain) compile() map[string]artifact {
	source, err := os.ReadFile("testdata/contracts.sol")
	c.must(err)
	quoted, err := json.Marshal(string(source))
	c.must(err)
	solc := exec.Command("node", "-e", `process.stdout.write(require("solc").compile(require("fs").readFileSync(0, "utf8")))`)
	solc.Stdin = strings.NewReader(`{"language": "Solidity", "sources": {"ours": {"content": ` + string(quoted) + `}},
		"settings": {"evmVersion": "cancun", "outputSelection": {"*": {"*": ["abi", "evm.bytecode.object"]}}}}`)
	output, err := solc.Output()
	c.must(err)
	var compiled struct {
		Contracts struct{ Ours map[string]artifact }
	}
	c.must(json.NewDecoder(bytes.NewReader(output)).Decode(&compiled))
	if len(compiled.Contracts.Ours) == 0 {
		c.t.Fatalf("solc said: %s", output)
	}
	return compiled.Contracts.Ours
}

type contract struct {
	*chain
	address common.Address
	abi     abi.ABI
}

func (c *chain) deploy(a artifact, args ...any) contract {
	packed, err := a.ABI.Pack("", args...)
	c.must(err)
	receipt := c.send(bank, message{data: append(common.FromHex(a.EVM.Bytecode.Object), packed...)})
	return contract{c, receipt.ContractAddress, a.ABI}
}

func (c contract) call(method string, args ...any) message {
	c.t.Helper()
	data, err := c.abi.Pack(method, args...)
	c.must(err)
	return message{to: &c.address, data: data}
}

// view returns a function's output at the head.
func (c contract) view(method string, args ...any) []byte {
	output, err := c.client.CallContract(c.t.Context(), ethereum.CallMsg{To: &c.address, Data: c.call(method, args...).data}, nil)
	c.must(err)
	return output
}
