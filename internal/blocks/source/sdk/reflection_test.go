package sdk

import (
	"encoding/binary"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/basalt-indexer/basalt/internal/blocks/codec"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/blocks/source/appquery"
	"github.com/basalt-indexer/basalt/internal/fleet"
)

// reflector is a node with one block, whose package a has two files and whose package b has one.
type reflector struct {
	version string // of its server reflection
	symbols atomic.Int32
}

func tagged(number protowire.Number, parts ...string) string {
	return string(appquery.AppendBytes(nil, number, []byte(strings.Join(parts, ""))))
}

func (n *reflector) reply(method string, request []byte) (reply []byte, known bool) {
	file := func(in string, names ...string) string {
		described := tagged(2, in)
		for _, name := range names {
			described += tagged(4, tagged(1, name))
		}
		return tagged(4, tagged(1, described))
	}
	switch path.Base(method) {
	case "GetLatestBlock":
		return []byte(tagged(2, tagged(1, tagged(2, "chain"), "\x18\x01", tagged(4, "\x08\x01")))), true
	case "ListAllInterfaces":
		return []byte(tagged(1, "cosmos.base.v1beta1.Msg")), true
	case "ListImplementations":
		return []byte(tagged(1, "/a.One") + tagged(1, "/a.Two") + tagged(1, "/a.Three") + tagged(1, "/a.Gone")), true
	case "ServerReflectionInfo":
		n.symbols.Add(1)
		files := map[string]string{"a.One": file("a", "One", "Two"), "a.Three": file("a", "Three"), "b.Wanted": file("b", "Wanted")}
		if described, ok := files[string(request[2:])]; ok {
			return []byte(described), strings.Contains(method, n.version+".")
		}
		return []byte(tagged(7, "\x08\x05")), strings.Contains(method, n.version+".")
	}
	return nil, false
}

func (n *reflector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/grpc")
	frames, _ := io.ReadAll(r.Body)
	for len(frames) > 0 {
		end := frameHead + binary.BigEndian.Uint32(frames[1:])
		reply, known := n.reply(r.URL.Path, frames[frameHead:end])
		if !known {
			w.Header().Set("Grpc-Status", "12")
			return
		}
		_, _ = w.Write(append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(reply))), reply...))
		frames = frames[end:]
	}
	w.Header().Set(http.TrailerPrefix+"Grpc-Status", "0")
}

func TestServerReflectionGivesListedAndWantedTypesAndAsksForNoneTwice(t *testing.T) {
	for version, asked := range map[string]int32{"v1alpha": 4, "v1": 5} { // one is refused before v1 is tried
		node := &reflector{version: version}
		server := httptest.NewUnstartedServer(node)
		server.Config.Protocols = &http.Protocols{}
		server.Config.Protocols.SetUnencryptedHTTP2(true)
		server.Start()
		t.Cleanup(server.Close)
		pool, err := source.NewPool(source.Options{ChainID: "chain", Endpoints: []source.Endpoint{{Kind: GRPC, Spec: fleet.Spec{URL: server.URL}}}})
		if err != nil {
			t.Fatal(err)
		}
		go pool.Run(t.Context())
		if err := source.AwaitEveryNode(t.Context(), pool); err != nil {
			t.Fatal(err)
		}
		files, err := pool.Descriptors(t.Context(), []string{"b.Wanted"})
		types := codec.Definitions{}
		for _, file := range files {
			if err := types.AddFile(file); err != nil {
				t.Fatal(err)
			}
		}
		got := strings.Join(slices.Sorted(maps.Keys(types)), " ")
		if err != nil || got != "a.One a.Three a.Two b.Wanted" || node.symbols.Load() != asked {
			t.Errorf("%s: got %q, %v, after %d requests", version, got, err, node.symbols.Load())
		}
	}
}
