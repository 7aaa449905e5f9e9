package source

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/testkit/samples"
)

func TestEveryRecordedError(t *testing.T) {
	pruned, behind := hint{lowestHeight, 297}, hint{highestHeight, 225}
	for name, want := range map[string]struct {
		status int
		class  fleet.Class
		hint   hint
	}{
		"lava/pruned/block_post.json":                {200, fleet.Pruned, pruned},
		"lava/pruned/block_get.json":                 {500, fleet.Pruned, pruned},
		"lava/pruned/block_results_post.json":        {200, fleet.Pruned, pruned},
		"lava/pruned/batch.json":                     {200, fleet.Pruned, pruned},
		"lava/pruned/blockchain.json":                {500, fleet.Unsupported, hint{}},
		"lava/pruned/discarded_block_results.json":   {200, fleet.Unusable, hint{}},
		"lava/pruned/no_index_tx_search.json":        {200, fleet.Unusable, hint{}},
		"lava/pruned/no_index_lcd_tx_search.json":    {500, fleet.Unusable, hint{}},
		"lava/pruned/lcd_blocks.json":                {500, fleet.Pruned, pruned},
		"lava/pruned/lcd_txs_block.json":             {500, fleet.Pruned, pruned},
		"lava/pruned/lcd_tx_search.json":             {500, fleet.ServerError, hint{kind: perhapsPruned}},
		"lava/pruned/lcd_rewards.json":               {500, fleet.Pruned, hint{}},
		"lava/pruned/lcd_supply.json":                {500, fleet.Pruned, hint{}},
		"lava/rpc/above_tip_block_post.json":         {200, fleet.Behind, behind},
		"lava/rpc/above_tip_block_results_post.json": {200, fleet.Behind, behind},
		"lava/rpc/above_tip_block_get.json":          {500, fleet.Behind, behind},
		"lava/rpc/batch_with_error.json":             {200, fleet.Behind, behind},
		"lava/rpc/blockchain_above_tip.json":         {500, fleet.Unsupported, hint{}},
		"lava/rpc/tx_search_page_out_of_range.json":  {200, fleet.ServerError, hint{}},
		"lava/lcd/above_tip_blocks.json":             {400, fleet.Behind, hint{}},
		"lava/lcd/above_tip_txs_block.json":          {500, fleet.Behind, behind},
		"lava/lcd/tx_search_query_param.json":        {400, fleet.Rejected, hint{}},
		"lava/lcd/tx_search_order_by_name.json":      {400, fleet.Rejected, hint{}},
		"lava/lcd/tx_search_page_out_of_range.json":  {500, fleet.ServerError, hint{}},
		"lava/lcd/rewards_no_trailing_slash.json":    {501, fleet.Unsupported, hint{}},
		"lava/lcd/rewards_above_tip.json":            {500, fleet.Behind, hint{}},
		"lava/lcd/supply_above_tip.json":             {500, fleet.Behind, hint{}},
		"cosmos/errors/lcd_state_pruned.json":        {400, fleet.Pruned, hint{}},
		"cosmos/errors/rpc_batch_too_long.json":      {200, fleet.Rejected, hint{batchCap, 10}},
		"cosmos/errors/rpc_body_too_large.json":      {400, fleet.Rejected, hint{kind: batchCap}},
		"cosmos/errors/rpc_height_not_a_string.json": {200, fleet.Invalid, hint{}},
		"cosmos/errors/rpc_method_not_found.json":    {200, fleet.Unsupported, hint{}},
		"cosmos/errors/rpc_no_results.json":          {200, fleet.NoResults, hint{missingResults, 1034505}},
		"cosmos/errors/rpc_pruned.json":              {200, fleet.Pruned, hint{lowestHeight, 17966501}},
		"cosmos/kvstore-0.38-10/error_height_0.json": {200, fleet.Invalid, hint{}},
	} {
		t.Run(name, func(t *testing.T) {
			body := samples.Read(t, name)
			var err error = Explain(want.status, body)
			if want.status == 200 {
				err = classify(firstError(t, body), fleet.ServerError)
			}
			if fleet.ClassOf(err) != want.class || hintOf(err) != want.hint {
				t.Errorf("%s: %q is %s with %#v, want %s with %#v", name, err, fleet.ClassOf(err), hintOf(err), want.class, want.hint)
			}
		})
	}
}

func TestATooLargeRESTReplyIsNoRateLimit(t *testing.T) {
	if fault := Explain(429, []byte(`{"code":8,"message":"grpc: received message larger than max (11534336 vs. 10485760)"}`)); fault.Class != fleet.TooLarge {
		t.Errorf("got %s", fault.Class)
	}
}

func TestPrunedStateIsNoExcuseForABlock(t *testing.T) {
	state, block := Explain(500, samples.Read(t, "lava/pruned/lcd_supply.json")), Explain(500, samples.Read(t, "lava/pruned/lcd_blocks.json"))
	if forBlocks(state).Class != fleet.ServerError || forBlocks(block).Class != fleet.Pruned {
		t.Errorf("got %s and %s", state.Class, block.Class)
	}
}

// firstError returns the text of the first error in a JSON-RPC reply, which may be a batch.
func firstError(t *testing.T, reply []byte) string {
	if reply[0] != '[' {
		reply = fmt.Appendf(nil, "[%s]", reply)
	}
	var answers []struct{ Error *WireError }
	if err := json.Unmarshal(reply, &answers); err != nil {
		t.Fatal(err)
	}
	for _, answer := range answers {
		if answer.Error != nil {
			return answer.Error.Text
		}
	}
	return ""
}

func TestWordsTellALimitOfSizeFromOneOfRate(t *testing.T) {
	tooMany := hint{kind: batchCap}
	for body, want := range map[string]struct {
		class fleet.Class
		hint  hint
	}{
		`{"error":{"code":429,"message":"Batch request size exceeded"}}`: {fleet.Rejected, tooMany},
		`[{"error":{"message":"too many requests in batch"}}]`:           {fleet.Rejected, tooMany},
		`batch too large`: {fleet.Rejected, tooMany},
		`{"error":"exceeds the maximum batch size of 5"}`: {fleet.Rejected, tooMany},
		`{"message":"Response is too big"}`:               {fleet.TooLarge, hint{}},
		`reply too large`:                                 {fleet.TooLarge, hint{}},
		`{"error":"response size limit exceeded"}`:        {fleet.TooLarge, hint{}},
		`Payload too large`:                               {fleet.TooLarge, hint{}},
		`{"error":"exceeded the maximum response size"}`:  {fleet.TooLarge, hint{}},
		`request body too large`:                          {fleet.Rejected, tooMany},
		`{"error":"batch rate limit exceeded"}`:           {fleet.RateLimited, hint{}},
		`Too Many Requests`:                               {fleet.RateLimited, hint{}},
		`{"message":"height is not available (requested height: 5, base height: 301)"}`:                                                                             {fleet.Pruned, hint{lowestHeight, 301}},
		`{"message":"Invalid request","data":"height must be less than or equal to the head of the node's blockchain (requested height: 9, blockchain height: 7)"}`: {fleet.Behind, hint{highestHeight, 7}},
	} {
		if got := Explain(429, []byte(body)); got.Class != want.class || hintOf(got) != want.hint {
			t.Errorf("%s is %s with %#v", body, got.Class, hintOf(got))
		}
	}
}
