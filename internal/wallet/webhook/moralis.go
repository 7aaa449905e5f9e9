// Package webhook receives Moralis Streams. A delivery is only a prompt to fetch the wallets that
// it names, so repeats, unconfirmed blocks and any order of arrival are harmless.
package webhook

import (
	"context"
	"crypto/subtle"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/crypto/sha3"

	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/wallet"
)

const (
	// MaxBody is the largest delivery that is accepted.
	MaxBody = 16 << 20
	// readers bounds the memory that unsigned senders can take, at MaxBody each.
	readers = 8
	// patience is how long a delivery may take, from its first byte to its commit.
	patience = 20 * time.Second
)

// Prompter commits a job for each address that is tracked, and counts them.
type Prompter interface {
	Prompt(ctx context.Context, chain wallet.Chain, addresses []string, block int64) (int, error)
}

// Moralis handles POST requests from Moralis Streams.
type Moralis struct {
	secret  string
	wallets Prompter
	log     *slog.Logger
	slots   chan struct{}
}

// NewMoralis returns the handler for a streams secret.
func NewMoralis(secret string, wallets Prompter, log *slog.Logger) *Moralis {
	return &Moralis{secret: secret, wallets: wallets, log: log, slots: make(chan struct{}, readers)}
}

// Sign returns the x-signature of a body: legacy Keccak-256 over it and then the secret.
func Sign(body []byte, secret string) string {
	hash := sha3.NewLegacyKeccak256()
	hash.Write(body)
	hash.Write([]byte(secret))
	return "0x" + hex.EncodeToString(hash.Sum(nil))
}

type receipt struct {
	Queued *int   `json:"queued,omitempty"`
	Error  string `json:"error,omitempty"`
}

func (m *Moralis) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), patience)
	defer cancel()
	queued, status, err := m.take(ctx, w, r)
	answer := receipt{Queued: &queued}
	if err != nil {
		answer = receipt{Error: err.Error()}
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(answer)
}

var (
	errTooLarge = fmt.Errorf("the body is larger than %d MiB", MaxBody>>20)
	errBusy     = errors.New("the delivery could not be stored; send it again")
)

func (m *Moralis) take(ctx context.Context, w http.ResponseWriter, r *http.Request) (queued, status int, err error) {
	signature := strings.ToLower(r.Header.Get("X-Signature"))
	if r.ContentLength > MaxBody {
		return 0, http.StatusRequestEntityTooLarge, errTooLarge
	}
	if signature == "" {
		return 0, http.StatusUnauthorized, errors.New("the x-signature header is missing")
	}
	// Ordinary deliveries are small, and do not wait behind large or slow ones.
	if r.ContentLength < 0 || r.ContentLength > 256<<10 {
		select {
		case m.slots <- struct{}{}:
			defer func() { <-m.slots }()
		case <-ctx.Done():
			return 0, http.StatusServiceUnavailable, errBusy
		}
	}
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(patience))
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxBody))
	if errors.As(err, new(*http.MaxBytesError)) {
		return 0, http.StatusRequestEntityTooLarge, errTooLarge
	} else if err != nil {
		return 0, http.StatusBadRequest, errors.New("the body was cut short")
	}
	if subtle.ConstantTimeCompare([]byte(signature), []byte(Sign(body, m.secret))) != 1 {
		return 0, http.StatusUnauthorized, errors.New("x-signature does not match the body and wallets.moralis_streams.secret")
	}
	prompt, err := parse(body)
	if err != nil {
		return 0, http.StatusBadRequest, err
	}
	if len(prompt.addresses) == 0 {
		return 0, http.StatusOK, nil
	}
	queued, err = m.wallets.Prompt(ctx, prompt.chain, prompt.addresses, prompt.block)
	if err != nil {
		m.log.Warn("cannot store a Moralis webhook, which will be sent again", "error", err)
		return 0, http.StatusServiceUnavailable, errBusy
	}
	return queued, http.StatusOK, nil
}

// delivery is the part of a Moralis Streams body that can name a wallet.
type delivery struct {
	ChainID *loose `json:"chainId"`
	Block   struct {
		Number loose `json:"number"`
	} `json:"block"`
	Txs            []party `json:"txs"`
	TxsInternal    []party `json:"txsInternal"`
	ERC20Transfers []party `json:"erc20Transfers"`
	NFTTransfers   []party `json:"nftTransfers"`
	ERC20Approvals []party `json:"erc20Approvals"`
	Logs           []party `json:"logs"`
}

type party struct {
	From        string   `json:"from"`
	To          string   `json:"to"`
	FromAddress string   `json:"fromAddress"`
	ToAddress   string   `json:"toAddress"`
	Owner       string   `json:"owner"`
	Topic1      string   `json:"topic1"`
	Topic2      string   `json:"topic2"`
	TriggeredBy []string `json:"triggered_by"`
}

// loose is a number, which Moralis sends with or without quotes.
type loose string

func (l *loose) UnmarshalJSON(raw []byte) error {
	if string(raw) != "null" {
		*l = loose(strings.Trim(string(raw), `"`))
	}
	return nil
}

// prompt is what a delivery asks for. The test ping has no addresses.
type prompt struct {
	chain     wallet.Chain
	block     int64
	addresses []string
}

func parse(body []byte) (p prompt, err error) {
	var d delivery
	if err := json.Unmarshal(body, &d); err != nil {
		return p, fmt.Errorf("the body is not a Moralis Streams delivery: %w", err)
	}
	parties := slices.Concat(d.Txs, d.TxsInternal, d.ERC20Transfers, d.NFTTransfers, d.ERC20Approvals, d.Logs)
	switch {
	case d.ChainID == nil:
		return p, errors.New("the body is not a Moralis Streams delivery: it has no chainId")
	case *d.ChainID == "" && len(parties) == 0:
		return p, nil
	}
	p.chain, err = wallet.ParseChain(string(*d.ChainID))
	if err != nil || !p.chain.IsEVM() {
		return p, fmt.Errorf("chainId is %.40q: want an EVM chain id such as 0x1", *d.ChainID)
	}
	if d.Block.Number != "" {
		p.block, err = strconv.ParseInt(string(d.Block.Number), 10, 64)
		if err != nil || p.block < 0 || p.block > span.MaxHeight {
			return p, fmt.Errorf("block.number is %.40q: want a block number", d.Block.Number)
		}
	}
	for _, party := range parties {
		for _, given := range append(party.TriggeredBy, party.From, party.To, party.FromAddress, party.ToAddress,
			party.Owner, topicAddress(party.Topic1), topicAddress(party.Topic2)) {
			// What is no address, such as the recipient of a contract creation, is no wallet of ours.
			if given == "" {
				continue
			}
			if address, err := p.chain.Address(given); err == nil {
				p.addresses = append(p.addresses, address)
			}
		}
	}
	slices.Sort(p.addresses)
	p.addresses = slices.Compact(p.addresses)
	return p, nil
}

func topicAddress(topic string) string {
	if digits, ok := strings.CutPrefix(topic, "0x000000000000000000000000"); ok {
		return "0x" + digits
	}
	return ""
}
