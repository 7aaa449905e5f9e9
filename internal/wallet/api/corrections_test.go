package api_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/testkit/wallettest"
)

func TestOwnersCorrectionsAndReports(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	cold := wallettest.Wallet(2)
	s.Chain.Append(wallettest.Move(alice, 970, "wage", "A", 2), wallettest.Move(alice, 980, "move", "A", -1),
		wallettest.Move(cold, 980, "move", "A", 1), wallettest.Move(alice, 990, "sale", "A", -1))
	bulk := func(second string) string {
		return fmt.Sprintf(`POST /bulk {"owner": " The  Treasury ", "chain": "all", "wallets": [{"wallet": %q}, %s]}`, alice.Wallet, second)
	}
	day := func(block int64) string { return wallettest.TimeOf(block).Format(time.DateOnly) }
	s.Run()
	for _, step := range []struct {
		request string
		status  int
		has     string
	}{
		{bulk(`{"wallet": "0x12"}`), 400, "wallets[1]"},
		{bulk(`{"wallet": "` + alice.Wallet + `", "owner": "another"}`), 400, "two owners"},
		{`POST /bulk {"wallets": []}`, 400, "1 to 10000"},
		{"GET", 200, `{"items":[]}`},
		{bulk(`{"wallet": "` + cold.Wallet + `", "chain": 1}`), 201, `{"added":2,"already_tracked":0}`},
		{`POST  {"wallet": "` + cold.Wallet + `", "chain": "ALL"}`, 200, `"chains":["evm:1"]`},
		{"GET ?owner=The+Treasury&limit=1", 200, `"owner":"The Treasury"`},
		{"GET ?owner=Treasury", 200, `{"items":[]}`},
		{"GET ~/signals?from=" + day(980) + "&to=" + day(980), 200, `"type":"SELL","nature":"own_transfer"`},
		{"GET ~", 200, `"realized_usd":"20"`},
		{"DELETE ~/owner", 200, `"realized_usd":"30"`},
		{"PUT ~/owner", 400, "name is missing"},
		{`PUT ~/owner {"owner": "The Treasury"}`, 200, `"realized_usd":"20"`},

		{`POST ~/corrections {"action": "wage", "price": 900.5, "nature": "income", "note": "payslip"}`, 201, `"id":2`},
		{`POST ~/corrections {"action": "wage", "prize": 1}`, 400, "prize"},
		{`POST ~/corrections {"action": "nothing", "ignore": true}`, 400, "has no action"},
		{"GET ~/actions", 200, `"usd_value":"1801"`},
		{"GET ~/income", 200, `"value_usd":"1801"`},
		{"GET ~/income?from=" + day(971), 200, `{"items":[]}`},
		{"GET ~/disposals?to=" + day(990), 200, `"proceeds_usd":"990","cost_usd":"900.5","gain_usd":"89.5","holding_days":20,"term":"short"`},
		{"GET ~/disposals?to=" + day(989), 200, `{"items":[]}`},
		{"GET ~/disposals?year=25", 400, "such as 2025"},
		{"GET ~/disposals?from=2025-02-01&to=2025-01-31", 400, "before it begins"},
		{"DELETE /1/" + cold.Wallet + "/corrections/1", 404, "no such correction"},
		{"DELETE ~/corrections/1", 200, `"standing":"undone"`},
		{"DELETE ~/corrections/1", 404, ""},
		{`POST ~/corrections {"token": "A", "spam": true}`, 201, `"spam":true`},
		{"GET ~/signals", 200, `{"items":[]}`},
		{"GET ~/corrections", 200, `"note":"payslip"`},
	} {
		if reply := s.call(step.request, step.status); !strings.Contains(string(reply), step.has) {
			t.Errorf("%.100s: %s lacks %s", step.request, reply, step.has)
		}
		if step.status == 201 {
			s.Settle()
		}
	}
}
