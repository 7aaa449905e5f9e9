package pipeline_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/pipeline"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/eventstest"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

// rewrite gives the story a node whose replies are changed.
func (s *story) rewrite(pattern, with string) {
	expression := regexp.MustCompile(pattern)
	s.nodes = append(s.nodes, simtest.Node(s.t, s.old, sim.NodeOptions{
		Rewrite: func(reply []byte) []byte { return expression.ReplaceAll(reply, []byte(with)) },
	}))
}

// Lone blocks at the tip show a source least about a chain's ways.
func TestAChainWithOtherWaysIsFollowedBlockByBlockWithoutARemoval(t *testing.T) {
	for name, change := range map[string][2]string{
		"parents by another rule": {`"last_block_id":\{"hash":"\w{6}`, `"last_block_id":{"hash":"ABCDEF`},
		"results by another rule": {`"last_results_hash":"\w{6}`, `"last_results_hash":"ABCDEF`},
		"no hashes at all":        {`"(hash|last_results_hash)":"\w+"`, `"$1":""`},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory(t, 30, 0)
			s.rewrite(change[0], change[1])
			x := s.start(func(c *config.Indexer) { c.StartHeight = 30 })
			for range 6 {
				x.untilStored(30, s.old.Tip())
				s.old.Advance(1)
			}
			x.stop()
			last := s.start(endAt(s.old.Tip()))
			eventstest.Must(t, last.wait())
			wantChain(t, s.url, s.old)
			if replaced := x.Progress().Chain.Replaced + last.Progress().Chain.Replaced; replaced > 0 {
				t.Errorf("%d heights were removed", replaced)
			}
		})
	}
}

func TestABlockThatNeverLinksEndsAsADeadLetter(t *testing.T) {
	s := newStory(t, 30, 0)
	s.rewrite(`("height":"11","time":"[^"]+","last_block_id":\{"hash":")\w{6}`, "${1}ABCDEF")
	eventstest.Must(t, s.start(endAt(10)).wait())
	x := s.start(func(c *config.Indexer) {
		c.EndHeight = 11
		c.FailureMaxRetries = 1
	})
	if err := x.wait(); err == nil || !strings.Contains(err.Error(), "finished with holes") {
		t.Errorf("got %v", err)
	}
	eventstest.Expect(t, x.DB, "SELECT height, class FROM indexer_failures", "11,"+pipeline.Unlinked)
}

func TestRowsThatKnowATransactionByItsWrapperAreAdopted(t *testing.T) {
	s := newStory(t, 30, 0)
	wrapped := []byte("\x0a\x02tx\x1a\x04INDX")
	if bytes.Equal(cosmos.UnwrapTx(wrapped), wrapped) {
		t.Fatal("this is no wrapper")
	}
	s.rewrite(`"txs":\["[^"]+"`, `"txs":["`+base64.StdEncoding.EncodeToString(wrapped)+`"`)
	x := s.follow()
	x.stop()
	asReleased(x)
	eventstest.Exec(t, x.DB, fmt.Sprintf(`UPDATE relay_payments SET tx_hash = sha256('\x%x')`, wrapped))
	x = s.start(endAt(30))
	eventstest.Must(t, x.wait())
	if replaced := x.Progress().Chain.Replaced; replaced > 0 {
		t.Errorf("%d heights were removed", replaced)
	}
}
