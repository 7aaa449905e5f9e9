// Package snapshottest serves the recorded replies of a Lava node to tests of the snapshotters.
package snapshottest

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/testkit/samples"
)

// What was recorded.
const (
	ChainID = "lava-local-1"
	// Height is the block whose state was recorded, and the node's tip.
	Height = 154
	// Provider is the one of the five whose rewards were recorded. The others have none.
	Provider = "lava@1p5ctqmyuvrg4u75ssey8ld7gy29htf0w2pjt82"

	RewardsPath   = "/lavanet/lava/subscription/estimated_provider_rewards/"
	ProvidersPath = "/lavanet/lava/epochstorage/provider_metadata/"
	SupplyPath    = "/cosmos/bank/v1beta1/supply"

	blocksPath = "/cosmos/base/tendermint/v1beta1/blocks/"
	first      = 55
)

// Reply is one answer. A Status of 0 is 200, and an Echo of 0 sends no height.
type Reply struct {
	Status int
	Echo   int64
	Body   []byte
}

// Node is a REST node that holds the recorded blocks, and the state at Height.
type Node struct {
	URL string

	blocks [][]byte
	pruned []byte

	mu      sync.Mutex
	replies map[string]Reply
	asked   map[string]int
}

// NewNode serves until the test ends.
func NewNode(t testing.TB) *Node {
	state := func(name string) Reply { return Reply{Echo: Height, Body: samples.Read(t, "lava/lcd/"+name)} }
	n := &Node{
		blocks: samples.Lines(t, "lava/run/lcd_blocks.jsonl.gz"),
		pruned: bytes.Replace(samples.Read(t, "lava/pruned/lcd_blocks.json"), []byte("297"), []byte(strconv.Itoa(first)), 1),
		asked:  map[string]int{},
		replies: map[string]Reply{
			ProvidersPath:                state("provider_metadata.json"),
			SupplyPath:                   state("supply.json"),
			RewardsPath + Provider + "/": state("rewards_ok.json"),
			RewardsPath:                  state("rewards_no_relays_yet.json"),
		},
	}
	server := httptest.NewServer(n)
	t.Cleanup(server.Close)
	n.URL = server.URL
	return n
}

// Answer changes the reply to a path, and returns the function that changes it back.
// RewardsPath stands for every provider that has no reply of its own.
func (n *Node) Answer(path string, reply Reply) (restore func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	before, had := n.replies[path]
	n.replies[path] = reply
	return func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.replies[path] = before
		if !had {
			delete(n.replies, path)
		}
	}
}

// Asked counts the requests for a path.
func (n *Node) Asked(path string) int {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.asked[path]
}

// TimeOf is the header time of a recorded block.
func (n *Node) TimeOf(height int64) time.Time {
	var reply struct {
		Block struct{ Header struct{ Time time.Time } }
	}
	_ = json.Unmarshal(n.blocks[height-first], &reply)
	return reply.Block.Header.Time
}

func (n *Node) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reply := n.reply(r)
	if reply.Echo > 0 {
		w.Header().Set("Grpc-Metadata-X-Cosmos-Block-Height", strconv.FormatInt(reply.Echo, 10))
	}
	w.WriteHeader(max(reply.Status, http.StatusOK))
	_, _ = w.Write(reply.Body)
}

func (n *Node) reply(r *http.Request) Reply {
	n.mu.Lock()
	defer n.mu.Unlock()
	route := r.URL.Path
	n.asked[route]++
	reply, known := n.replies[route]
	switch {
	case known:
	case strings.HasPrefix(route, RewardsPath) && strings.HasSuffix(route, "/"):
		reply = n.replies[RewardsPath]
	case route == blocksPath+"latest":
		return Reply{Body: n.blocks[Height-first]}
	case strings.HasPrefix(route, blocksPath):
		if height, _ := strconv.Atoi(path.Base(route)); height >= first && height <= Height {
			return Reply{Body: n.blocks[height-first]}
		}
		return Reply{Status: http.StatusInternalServerError, Body: n.pruned}
	default:
		return Reply{Status: http.StatusNotImplemented, Body: []byte(`{"code":12,"message":"Not Implemented","details":[]}`)}
	}
	if reply.Echo > 0 && r.Header.Get("X-Cosmos-Block-Height") == "" {
		reply.Echo++ // a node answers for its latest state
	}
	return reply
}
