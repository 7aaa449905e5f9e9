package rewards

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/basalt-indexer/basalt/internal/lava/snapshot/denom"
	"github.com/basalt-indexer/basalt/internal/lava/snapshot/lcd"
)

var ibcDenom = regexp.MustCompile(`^ibc/([0-9A-Fa-f]{64})$`)

// resolve turns the answers into rows, leaving out suppressed denoms and naming IBC ones by their base.
func (s *taker) resolve(ctx context.Context, answers map[string][]reward) (*table, error) {
	suppressed, err := denom.Suppressed(ctx, s.db.Pool)
	if err != nil {
		return nil, err
	}
	rows := &table{}
	for provider, rewards := range answers {
		for _, r := range rewards {
			if slices.Contains(suppressed, r.denom) {
				continue
			}
			base, err := s.base(ctx, r.denom)
			if err != nil {
				return nil, fmt.Errorf("resolve denoms: %w", err)
			}
			rows.add(provider, r, base)
		}
	}
	return rows, nil
}

// base returns a denom's name on its home chain. One that the chain has no trace of keeps its own.
func (s *taker) base(ctx context.Context, name string) (string, error) {
	match := ibcDenom.FindStringSubmatch(name)
	if match == nil {
		return name, nil
	}
	if base, known := s.bases[name]; known {
		return base, nil
	}
	base := name
	hash := match[1]
	q := lcd.Query{
		Path:   "/ibc/apps/transfer/v1/denom_traces/" + hash,
		Absent: func(message string) bool { return strings.Contains(message, "trace not found") },
	}
	err := s.node.Get(ctx, q, func(body []byte) error {
		var reply struct {
			Trace struct {
				Path string `json:"path"`
				Base string `json:"base_denom"`
			} `json:"denom_trace"`
		}
		if err := json.Unmarshal(body, &reply); err != nil {
			return err
		}
		if !strings.EqualFold(hash, fmt.Sprintf("%x", sha256.Sum256([]byte(reply.Trace.Path+"/"+reply.Trace.Base)))) {
			return fmt.Errorf("its trace does not hash to %s", name)
		}
		base = reply.Trace.Base
		return nil
	})
	if err != nil && !errors.Is(err, lcd.ErrAbsent) {
		return "", err
	}
	s.bases[name] = base
	return base, nil
}
