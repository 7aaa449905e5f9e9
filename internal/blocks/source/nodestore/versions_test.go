package nodestore

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/blocks/source/rpc"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

var homes = map[string]span.Range{
	"0.34": {From: 1, To: 3}, "0.37": {From: 1, To: 6}, "0.38": {From: 1, To: 9}, "1.x": {From: 1, To: 12},
	"1.x-v2": {From: 62, To: 64}, "1.x-v2-pebble": {From: 8190, To: 8195},
}

var rpcCall = regexp.MustCompile(`"method":"(\w+)","params":\{(?:"height":"(\d+)")?`)

// rpcOf serves a home's rpc.json.
func rpcOf(t *testing.T, home string) *source.Pool {
	recorded, err := os.ReadFile(filepath.Join(home, "rpc.json"))
	check(t, err)
	var results map[string]json.RawMessage
	check(t, json.Unmarshal(recorded, &results))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		call := rpcCall.FindStringSubmatch(string(body))
		if call == nil || results[call[1]+" "+call[2]] == nil {
			fmt.Fprint(w, `{"error":{"message":"Method not found"}}`)
			return
		}
		fmt.Fprintf(w, `{"result":%s}`, results[call[1]+" "+call[2]])
	}))
	t.Cleanup(server.Close)
	pool, err := source.NewPool(source.Options{Endpoints: []source.Endpoint{{Kind: rpc.Kind, Spec: fleet.Spec{URL: server.URL}}}})
	check(t, err)
	t.Cleanup(pool.Close)
	return pool
}

func TestEveryVersionsStoreGivesWhatItsRPCGives(t *testing.T) {
	for name, heights := range homes {
		t.Run(name, func(t *testing.T) {
			home := unpack(t, name)
			store, node := open(t, home), rpcOf(t, home)
			if known := store.Nodes()[0]; known.Holds != heights || known.ChainID != "versions-1" {
				t.Fatalf("it holds %v of %q", known.Holds, known.ChainID)
			}
			for height := heights.From; height <= heights.To; height++ {
				got, err := fetch(t, store, height, everything)
				check(t, err)
				want, err := fetch(t, node, height, everything)
				check(t, err)
				want.UncheckedResults = got.UncheckedResults // this RPC tells no newest height
				if txs := int(height-heights.From) % 3; !reflect.DeepEqual(got, want) || len(got.Events) != 2+2*txs {
					t.Errorf("height %d is\n%+v, and by RPC\n%+v", height, got, want)
				}
			}
			if genesis, err := store.Genesis(t.Context()); err != nil || genesis.Height != heights.From {
				t.Errorf("the genesis is %v, %v", genesis, err)
			}
		})
	}
}

// describe lists a tree's names, times and contents.
func describe(t *testing.T, root string) string {
	var listing strings.Builder
	check(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		check(t, err)
		info, err := entry.Info()
		check(t, err)
		content, _ := os.ReadFile(path) // a folder has none
		fmt.Fprintf(&listing, "%s %v %v %x\n", path, info.Mode(), info.ModTime(), content)
		return nil
	}))
	return listing.String()
}

func TestNothingInTheFolderChanges(t *testing.T) {
	for _, name := range []string{"1.x", "1.x-v2-pebble"} {
		home := unpack(t, name)
		check(t, os.Remove(filepath.Join(home, "data", stateName, "LOCK"))) // some snapshots leave it out
		before := describe(t, home)
		t.Run(name, func(t *testing.T) {
			_, err := fetch(t, open(t, home), homes[name].To, everything)
			check(t, err)
		})
		if describe(t, home) != before {
			t.Errorf("%s has changed", name)
		}
	}
}

func TestOrderedKeysAreThoseOfOrderedcode(t *testing.T) {
	for number, want := range map[int64]string{
		0: "80", 63: "bf", 64: "c040", 8191: "dfff", 8192: "e02000", 1<<20 - 1: "efffff", 1 << 20: "f0100000",
		1 << 27: "f808000000", span.MaxHeight: "ff20000000000000",
	} {
		if got := fmt.Sprintf("%x", appendOrdered(nil, number)); got != want {
			t.Errorf("%d is %s, want %s", number, got, want)
		}
	}
}
