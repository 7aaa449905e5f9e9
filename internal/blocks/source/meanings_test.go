package cosmos

import (
	"bytes"
	"testing"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/samples"
)

func TestEveryRecordedError(t *testing.T) {
	pruned, behind := lesson{lowestHeight, 297}, lesson{highestHeight, 225}
	for name, want := range map[string]struct {
		status int
		class  fleet.Class
		lesson lesson
	}{
		"lava/pruned/block_post.json":                {200, fleet.Pruned, pruned},
		"lava/pruned/block_get.json":                 {500, fleet.Pruned, pruned},
		"lava/pruned/block_results_post.json":        {200, fleet.Pruned, pruned},
		"lava/pruned/batch.json":                     {200, fleet.Pruned, pruned},
		"lava/pruned/blockchain.json":                {500, fleet.Unsupported, lesson{}},
		"lava/pruned/discarded_block_results.json":   {200, fleet.Unusable, lesson{}},
		"lava/pruned/no_index_tx_search.json":        {200, fleet.Unusable, lesson{}},
		"lava/pruned/no_index_lcd_tx_search.json":    {500, fleet.Unusable, lesson{}},
		"lava/pruned/lcd_blocks.json":                {500, fleet.Pruned, pruned},
		"lava/pruned/lcd_txs_block.json":             {500, fleet.Pruned, pruned},
		"lava/pruned/lcd_tx_search.json":             {500, fleet.ServerError, lesson{}},
		"lava/pruned/lcd_rewards.json":               {500, fleet.Pruned, lesson{}},
		"lava/pruned/lcd_supply.json":                {500, fleet.Pruned, lesson{}},
		"lava/rpc/above_tip_block_post.json":         {200, fleet.Behind, behind},
		"lava/rpc/above_tip_block_results_post.json": {200, fleet.Behind, behind},
		"lava/rpc/above_tip_block_get.json":          {500, fleet.Behind, behind},
		"lava/rpc/batch_with_error.json":             {200, fleet.Behind, behind},
		"lava/rpc/blockchain_above_tip.json":         {500, fleet.Unsupported, lesson{}},
		"lava/rpc/tx_search_page_out_of_range.json":  {200, fleet.ServerError, lesson{}},
		"lava/lcd/above_tip_blocks.json":             {400, fleet.Behind, lesson{}},
		"lava/lcd/above_tip_txs_block.json":          {500, fleet.Behind, behind},
		"lava/lcd/tx_search_query_param.json":        {400, fleet.Rejected, lesson{}},
		"lava/lcd/tx_search_order_by_name.json":      {400, fleet.Rejected, lesson{}},
		"lava/lcd/tx_search_page_out_of_range.json":  {500, fleet.ServerError, lesson{}},
		"lava/lcd/rewards_no_trailing_slash.json":    {501, fleet.Unsupported, lesson{}},
		"lava/lcd/rewards_above_tip.json":            {500, fleet.Behind, lesson{}},
		"lava/lcd/supply_above_tip.json":             {500, fleet.Behind, lesson{}},
		"cosmos/errors/lcd_state_pruned.json":        {400, fleet.Pruned, lesson{}},
		"cosmos/errors/rpc_batch_too_long.json":      {200, fleet.Rejected, lesson{batchCap, 10}},
		"cosmos/errors/rpc_body_too_large.json":      {400, fleet.Rejected, lesson{kind: batchCap}},
		"cosmos/errors/rpc_height_not_a_string.json": {200, fleet.Invalid, lesson{}},
		"cosmos/errors/rpc_method_not_found.json":    {200, fleet.Unsupported, lesson{}},
		"cosmos/errors/rpc_no_results.json":          {200, fleet.NoResults, lesson{missingResults, 1034505}},
		"cosmos/errors/rpc_pruned.json":              {200, fleet.Pruned, lesson{lowestHeight, 17966501}},
		"cosmos/kvstore-0.38-10/error_height_0.json": {200, fleet.Invalid, lesson{}},
	} {
		body := samples.Read(t, name)
		var err error = Explain(want.status, body)
		if want.status == 200 {
			d := newDecoder(bytes.NewReader(body), Filter{})
			d.answers(1, func(d *decoder) { d.Skip() })
			err = d.Err()
		}
		if fleet.ClassOf(err) != want.class || lessonOf(err) != want.lesson {
			t.Errorf("%s: %q is %s with %#v, want %s with %#v", name, err, fleet.ClassOf(err), lessonOf(err), want.class, want.lesson)
		}
	}
}

func TestATooLargeRESTReplyIsNoRateLimit(t *testing.T) {
	if fault := Explain(429, []byte(`{"code":8,"message":"grpc: received message larger than max (11534336 vs. 10485760)"}`)); fault.Class != fleet.TooLarge {
		t.Errorf("got %s", fault.Class)
	}
}

func TestPrunedStateIsNoExcuseForABlock(t *testing.T) {
	state, block := Explain(500, samples.Read(t, "lava/pruned/lcd_supply.json")), Explain(500, samples.Read(t, "lava/pruned/lcd_blocks.json"))
	if ofBlocks(state).Class != fleet.ServerError || ofBlocks(block).Class != fleet.Pruned {
		t.Errorf("got %s and %s", state.Class, block.Class)
	}
}
