package rpc

import (
	"encoding/base64"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/testkit/samples"
)

func TestGenesisWholeOrFromItsFirstChunk(t *testing.T) {
	whole := samples.Read(t, "lava/rpc/genesis.json")
	file := `{"genesis_time":"2023-08-17T10:02:00Z","chain_id":"c","initial_height":"340778","app_state":"` + strings.Repeat("x", 9000)
	var fromWhole, fromChunk genesis
	err := errors.Join(
		fromWhole.readWhole(&fleet.Reply{Body: strings.NewReader(string(whole))}),
		fromChunk.readChunk(&fleet.Reply{Body: strings.NewReader(`{"result":{"chunk":"0","data":"` + base64.StdEncoding.EncodeToString([]byte(file)) + `"}}`)}))
	if err != nil || fromWhole.Height != 1 || fromWhole.Time.Format(time.DateTime) != "2026-12-25 17:35:35" ||
		fromChunk.Height != 340778 || fromChunk.Time.Format(time.DateOnly) != "2023-08-17" {
		t.Errorf("got %v, %v, %v", fromWhole, fromChunk, err)
	}
}
