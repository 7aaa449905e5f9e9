package notify

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestABatchTooLargeForABrokerIsSplitInOrder(t *testing.T) {
	var items, got []string
	for n := range batchSize + 1 {
		items = append(items, fmt.Sprint(n, strings.Repeat("x", 3*batchBytes/batchSize)))
	}
	var messages encoded
	addBatches(&messages, "wallet.signals", items, func(batch []string) []string { return batch })
	for _, body := range messages.bodies {
		var m Message[[]string]
		if err := json.Unmarshal(body, &m); err != nil || len(body) > batchBytes {
			t.Errorf("a message has %d bytes: %v", len(body), err)
		}
		got = append(got, m.Data...)
	}
	if len(messages.bodies) != 5 || !slices.Equal(got, items) {
		t.Errorf("%d messages hold %d of %d items", len(messages.bodies), len(got), len(items))
	}
}
