package source_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/blocks/source/rpc"
	"github.com/basalt-indexer/basalt/internal/blocks/source/sdk"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

const turnedOff = "is not checked on this endpoint"

func replacing(pattern, with string) func([]byte) []byte {
	expression := regexp.MustCompile(pattern)
	return func(reply []byte) []byte { return expression.ReplaceAll(reply, []byte(with)) }
}

// failAt75 makes the one transaction of height 75 a failed one.
var failAt75 = replacing(`("height":"75",(?:"txs_results":\[\{|"txhash":"\w+","codespace":"",)"code":)0`, "${1}5")

func TestARealNodesHashesHold(t *testing.T) {
	t.Parallel()
	for _, kind := range []source.Kind{rpc.Kind, sdk.REST} {
		pool := run(t, kind, recordedNode(t))
		pool.expectPayments(recordedHeights, recordedPayments)
		if wasted := pool.Nodes()[0].Wasted; pool.timesLogged(turnedOff) > 0 || wasted > 0 {
			t.Errorf("%s: %d heights wasted, and the log says: %s", kind.Name, wasted, &pool.log)
		}
	}
}

func TestResultsThatTheNextHeaderDeniesAreRefused(t *testing.T) {
	t.Parallel()
	for _, kind := range []source.Kind{rpc.Kind, sdk.REST} {
		// Alone or among others, and before or after any other height has matched.
		for _, heights := range []span.Range{span.At(75), {From: 70, To: 75}, {From: 70, To: 80}} {
			pool := run(t, kind, rewriting(t, recordedNode(t), failAt75))
			_, err := pool.walk(heights)
			if fleet.ClassOf(err) != fleet.BadReply || !strings.Contains(err.Error(), "height 75 do not match") || pool.timesLogged(turnedOff) > 0 {
				t.Errorf("%s, heights %v: %v", kind.Name, heights, err)
			}
		}
	}
}

func TestAnotherNodesTrueResultsConvictEvenAWholeStretch(t *testing.T) {
	t.Parallel()
	node := recordedNode(t)
	pool := run(t, rpc.Kind, rewriting(t, node, replacing(`"code":0,"data"`, `"code":5,"data"`)), node)
	if _, err := pool.walk(span.At(75)); fleet.ClassOf(err) != fleet.BadReply {
		t.Errorf("got %v", err)
	}
}

func TestAChainOrGatewayWithOtherWaysTurnsACheckOffOnce(t *testing.T) {
	t.Parallel()
	const otherHash = "ABCDEF"
	for name, change := range map[string]func([]byte) []byte{
		"another rule":           replacing(`"last_results_hash":"\w{6}`, `"last_results_hash":"`+otherHash),
		"another rule from 100":  replacing(`("height":"1\d\d","time"[^]]*?"last_results_hash":")\w{6}`, "${1}"+otherHash),
		"no hash":                replacing(`"last_results_hash":"\w+",`, ``),
		"no gas":                 replacing(`"gas_(wanted|used)":"\d+",`, ``),
		"no data":                replacing(`("code":0),"data":"[^"]*"`, `$1`),
		"gas of its own":         replacing(`"gas_used":"\d+"`, `"gas_used":"1"`),
		"other hashes of blocks": replacing(`"last_block_id":\{"hash":"\w{6}`, `"last_block_id":{"hash":"`+otherHash),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pool := run(t, rpc.Kind, rewriting(t, recordedNode(t), change))
			pool.expectPayments(recordedHeights, recordedPayments)
			if pool.timesLogged(turnedOff) != 1 {
				t.Errorf("the log says: %s", &pool.log)
			}
		})
	}
}

func TestTheNewestBlocksResultsAreLeftForTheNextToCheck(t *testing.T) {
	t.Parallel()
	node := recordedNode(t)
	atTheTip := run(t, rpc.Kind, rewriting(t, node, replacing(`"latest_block_height":"\d+"`, `"latest_block_height":"120"`)))
	newest, err := atTheTip.walk(span.Range{From: 117, To: 120})
	next, nextErr := run(t, rpc.Kind, node).walk(span.At(121))
	if err != nil || nextErr != nil {
		t.Fatal(err, nextErr)
	}
	if newest[3].UncheckedResults != next[0].ParentResults || newest[0].UncheckedResults.Known() {
		t.Errorf("left unchecked: %v at 117 and %v at 120", newest[0].UncheckedResults, newest[3].UncheckedResults)
	}
}

func TestABatchOfTwoForksIsRefused(t *testing.T) {
	t.Parallel()
	fork := replacing(`("height":"61","time":"[^"]+","last_block_id":\{"hash":")\w{6}`, "${1}ABCDEF")
	_, err := run(t, rpc.Kind, rewriting(t, recordedNode(t), fork)).walk(span.Range{From: 55, To: 65})
	if err == nil || !strings.Contains(err.Error(), "block 61 does not follow") {
		t.Errorf("got %v", err)
	}
}
