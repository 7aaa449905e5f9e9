package evmrpc

import "testing"

func TestAdviceReadsTheLimitsThatNodesState(t *testing.T) {
	type want struct {
		width   int64
		lasting bool
	}
	for message, want := range map[string]want{
		"eth_getLogs is limited to a 1000 blocks range":                                       {1000, true},
		"eth_getLogs is limited to a 10,000 range":                                            {10_000, true},
		"limited to a 10.000 blocks range.":                                                   {10_000, true},
		"Invalid eth_getLogs request. Max range: 800":                                         {800, true},
		"exceed maximum block range: 50000":                                                   {50_000, true},
		"please limit the query to at most 1000 blocks":                                       {1000, true},
		"requested too many blocks from 0 to 9999, maximum is set to 2048":                    {2048, true},
		"eth_getLogs range is too large, max is 10k blocks":                                   {10_000, true},
		"ranges over 10000 blocks are not supported on freetier":                              {10_000, true},
		"query returned more than 10000 results. Try with this block range [0x10, 0x1F].":     {16, false},
		"you can use up to a 2K block range, or this block range should work: [0x100, 0x1ff]": {256, false},
		"query returned more than 10000 results":                                              {},
		"logs matched by query exceeds limit of 10000":                                        {},
		"block range is too wide":                                                             {},
		"try [0x20, 0x10]":                                                                    {},
		"at most 99999999999999999999 blocks":                                                 {},
	} {
		if width, lasting := advice(message); width != want.width || lasting != want.lasting {
			t.Errorf("%q gives %d, %v", message, width, lasting)
		}
	}
}
