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
	"strings"
	"time"

	"golang.org/x/crypto/sha3"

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
	if queued, err = m.wallets.Prompt(ctx, prompt.chain, prompt.addresses, prompt.block); err != nil {
		m.log.Warn("cannot store a Moralis webhook, which will be sent again", "error", err)
		return 0, http.StatusServiceUnavailable, errBusy
	}
	return queued, http.StatusOK, nil
}
