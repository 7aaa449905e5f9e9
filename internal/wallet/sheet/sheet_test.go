package sheet_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/big"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/basalt-indexer/basalt/internal/testkit/wallettest"
	"github.com/basalt-indexer/basalt/internal/wallet/sheet"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

const (
	evm = "0xd6f2f8a2d6bd2f06234a95e61b55f41676cbe50d"
	sol = "54r6W445JsjDf5UGzmVtcczsPpgg3B3J16USuNcu1EY"
)

// In the files below, $E and $S stand for those addresses, and $U for the first in upper case.
var addresses = strings.NewReplacer("$E", evm, "$U", strings.ToUpper(evm), "$S", sol)

func read(file string, defaults sheet.Defaults) (string, error) {
	list, err := sheet.Read(strings.NewReader(addresses.Replace(file)), defaults)
	var lines []string
	for _, w := range list.Wallets {
		line := strings.TrimSpace(fmt.Sprintf("%.4s %s %s", w.Wallet, w.Chain, w.Label))
		if !w.Since.IsZero() {
			line += " since " + w.Since.Format(time.DateOnly)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "|"), err
}

var spellings = map[string]string{
	"plain":            "address,chain,label\n$E,base,\"Café, 1\"\n$S,solana,\n",
	"semicolons":       "Address;Chain;Label\r\n$U;8453;Café, 1\r\n$S;;",
	"tabs":             "WALLET\tNetwork\tName\r$E\tBASE\tCafé, 1\r$S\t\t\r",
	"mark and title":   "\ufeffWallets\nTreasury, as of 2025;;\n;;\nWallet Address;Chain ID;Label\n\n$E;0x2105;Café, 1\n;;\n$S;SOL;\n;;\n",
	"sep line":         "sep=;\naddress;chain;label\n$E;8453.0;Café, 1\n$S",
	"other columns":    "#,label,notes,chain,address,\n1,\"Café, 1\",\"two\nlines\",evm:8453,$E,\n2,,,,$S,\n",
	"padded":           " address , chain , label \n \u00a0$E\u200b , base, \"Café, 1\"\n '$S , ,\n",
	"kept as text":     "address,chain,label\n\"=\"\"$E\"\"\",base,\"Café, 1\"\n$S\n",
	"joined files":     "address,chain,label\n$E,base,\"Café, 1\"\naddress,chain,label\n$S\n",
	"no header":        "# ours\n$E;base;Café, 1\n\n$S\n",
	"chain first":      "base\t$E\tCafé, 1\nsolana\t$S\n",
	"Windows-1252":     "Address;Chains;Label\r\n\xa0$E;Base;Caf\xe9, 1\r\n$S;;",
	"remarks":          "Wallet address (0x…),Network(s),Name (optional)\n$E,base,\"Café, 1\"\n$S\n",
	"an exchange's":    "EVM Address,Chain / Network,Label\n$E,Base Mainnet,\"Café, 1\"\n$S,Solana (SPL)\n",
	"wallet as a name": "wallet,address,chain,label\nx,$E,base,\"Café, 1\"\ny,$S\n",
}

func TestEverySpellingGivesTheSameWallets(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(addresses.Replace(spellings["tabs"]))
	check := func(name, file string) {
		if got, err := read(file, sheet.Defaults{}); got != "0xd6 evm:8453 Café, 1|54r6 solana" || err != nil {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
	check("UTF-16", utf16)
	for name, file := range spellings {
		check(name, file)
	}
}

func TestListsAndDefaults(t *testing.T) {
	for file, want := range map[string]string{
		"$E": "0xd6 evm:10 since 1970-01-01",
		"```csv\naddress,since\n$E,4 Mar 2025\n```":                      "0xd6 evm:10 since 2025-03-04",
		"Address,Chains,Start date\n$E,\"Base, Arbitrum One\",15-Jan-25": "0xd6 evm:8453 since 2025-01-15|0xd6 evm:42161 since 2025-01-15",
		"address,since\n$E,1 Sept 2024":                                  "0xd6 evm:10 since 2024-09-01",
		"address,since\n$E,1st August 2024":                              "0xd6 evm:10 since 2024-08-01",
		"address,from\n$E,$E":                                            "0xd6 evm:10 since 1970-01-01",
		"$E, $U":                                                         "0xd6 evm:10 since 1970-01-01|0xd6 evm:10 since 1970-01-01",
		"$E base cold storage":                                           "0xd6 evm:8453 cold storage since 1970-01-01",
		"label,address\n#1,$E":                                           "0xd6 evm:10 #1 since 1970-01-01",
		"address,since\n$E,2024-03-01 00:00:00":                          "0xd6 evm:10 since 2024-03-01",
	} {
		if got, err := read(file, sheet.Defaults{Chain: "optimism", Since: "all"}); got != want || err != nil {
			t.Errorf("%q: %q, %v; want %q", file, got, err, want)
		}
	}
}

func TestBadLinesAreNamedAndNothingIsReturned(t *testing.T) {
	for file, want := range map[string]string{
		"$E\n\n0x123\n$S":                         `line 3: "0x123" is not an EVM address`,
		"vitalik.eth\n$E":                         `line 1: "vitalik.eth" is an ENS name`,
		"Title\naddress\n1.23E+47\n$E":            `line 3: "1.23E+47" is not`,
		"address,chain\n$E,etherium":              `line 2: unknown chain "etherium"`,
		"address,chain\n$S,base":                  "line 2: ",
		"address,label\n$E,a\n,b":                 "line 3: the address is missing",
		"address,label\n$E,Smith, J":              "line 2: it has 3 cells",
		"address,label\n$E,\"open\n$S,b\n":        "line 2: a quote",
		"address,Ecosystem\n$E,Base":              `"Ecosystem" seems to hold chains`,
		"address,Where\n$E,\"Base, Eth\"":         `"Where" seems to hold chains`,
		"address,Where\n$E,Base\n$E,Zora":         `"Where" seems to hold chains`,
		"address,Home chain\n$E,8453":             `"Home chain" seems to hold chains`,
		"address,chain\n$E,Base Sepolia":          `unknown chain "Base Sepolia"`,
		"address,chain\n$E,\"42,161\"":            `unknown chain "42,161"`,
		"address,since\n$E,25/11/23":              "could be 2023-11-25 or 2025-11-23",
		"address,since\n$E,01/02/2024":            `line 2: since is "01/02/2024"`,
		"address,Address\n$E,$S":                  "line 1: two columns",
		"1,$E\n2,$E":                              "line 1: without a header",
		"address\n":                               "no wallets",
		"":                                        "no wallets",
		"PK\x03\x04\x00":                          "not a text file",
		strings.Repeat("x\n", 30):                 "and 10 more bad lines",
		strings.Repeat(",", 2<<20):                "line 1 is longer",
		strings.Repeat("x\n", 2*sheet.MaxWallets): "more than 250000 wallets",
		strings.Repeat("\n", sheet.MaxBytes+1):    "larger than 32 MiB",
	} {
		if got, err := read(file, sheet.Defaults{}); got != "" || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: %q, %.200v; want %q", file, got, err, want)
		}
	}
}

func TestADateThatCanMeanOneDayIsRead(t *testing.T) {
	for _, date := range []string{
		"25/11/2023", "11/25/2023", "25.11.2023", "25-11-2023", "11/25/23", "2023/11/25", "2023.11.25", "20231125", "25-Nov-23", "25 NOV 2023",
		"25 November 2023", "Nov 25, 2023", "November 25, 2023", "25/11/2023 00:00", "11/25/2023 12:00:00 AM", "2023-11-25T00:00:00",
		"Saturday, November 25, 2023", "Sat 25 Nov 2023", "25th November 2023", "Nov 25th, 2023", "25NOV2023", "2023-11-25 00:00:00 UTC",
		"11/25/2023 12:00\u202fam", "2023-11-25T00:00:00.000Z",
	} {
		if got, err := read("address;since\n$E;"+date, sheet.Defaults{}); got != "0xd6 evm:1 since 2023-11-25" || err != nil {
			t.Errorf("%s: %q, %v", date, got, err)
		}
	}
}

func TestAWrongChecksumIsAWarningWithItsLine(t *testing.T) {
	list, err := sheet.Read(strings.NewReader("0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed\n0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAee"), sheet.Defaults{})
	if err != nil || len(list.Wallets) != 2 || len(list.Warnings) != 1 || !strings.HasPrefix(list.Warnings[0], "line 2: 0x5aAeb") {
		t.Errorf("%+v: %v", list, err)
	}
}

func FuzzRead(f *testing.F) {
	for _, file := range spellings {
		f.Add(addresses.Replace(file))
	}
	f.Fuzz(func(t *testing.T, file string) {
		list, err := sheet.Read(strings.NewReader(file), sheet.Defaults{})
		if (err == nil) == (len(list.Wallets) == 0) {
			t.Fatalf("%q gave %d wallets and %v", file, len(list.Wallets), err)
		}
		for _, w := range list.Wallets {
			if key, err := store.ParseKey(w.Wallet, string(w.Chain)); err != nil || key != w.Key || strings.ContainsRune(w.Label, 0) {
				t.Fatalf("%q gave %+v", file, w)
			}
		}
	})
}

func TestExportIsExactAndHoldsNoFormula(t *testing.T) {
	r := wallettest.New(t)
	alice := wallettest.Wallet(1)
	buy, sale := wallettest.Move(alice, 980, "buy", "A", 0), wallettest.Move(alice, 990, "sale", "A", -1)
	buy.Amount = new(big.Int).Sub(new(big.Int).Lsh(big.NewInt(1), 256), big.NewInt(1))
	buy.Decimals, sale.Decimals, buy.Symbol, sale.Symbol = 18, 18, `=HYPERLINK("x","y")`, "@SUM(1)"
	r.Chain.Append(buy, sale)
	r.Track(alice)
	r.Run()
	r.Settle()
	for table, want := range map[string][]string{
		"actions":     {"115792089237316195423570985008687907853269984665640564039457.584007913129639935", "-0.000000000000000001"},
		"signals":     {buy.Amount.String(), "SELL", "0.00000000000000099"},
		"lots":        {buy.Amount.String(), "0.00000000000000001"},
		"performance": {"0.00000000000000001", "1.020408163265306122"},
	} {
		var asCSV, asJSON bytes.Buffer
		r.Must(sheet.Export{Table: table, Wallets: []store.Key{alice}}.Write(t.Context(), &asCSV, r.Store.Reader))
		r.Must(sheet.Export{Table: table, Wallets: []store.Key{alice}, JSON: true}.Write(t.Context(), &asJSON, r.Store.Reader))
		for _, figure := range want {
			if !strings.Contains(asCSV.String(), figure) || !strings.Contains(asJSON.String(), figure+`"`) {
				t.Errorf("%s lacks %s:\n%s\n%s", table, figure, &asCSV, &asJSON)
			}
		}
		var items []json.RawMessage
		r.Must(json.Unmarshal(asJSON.Bytes(), &items))
		rows, err := csv.NewReader(&asCSV).ReadAll()
		if err != nil || len(rows) != len(items)+1 {
			t.Fatalf("%s has %d CSV rows for %d items, %v", table, len(rows), len(items), err)
		}
		for _, row := range rows {
			for _, cell := range row {
				if strings.IndexAny(cell, "=@+") == 0 {
					t.Errorf("%s has the formula %s", table, cell)
				}
			}
		}
	}
}

func TestOwnersAndEveryChainAreRead(t *testing.T) {
	file := addresses.Replace("Wallet;Network;Owner Name\n$E;All; Acme\u00a0 Ltd \n$E;base;\n")
	list, err := sheet.Read(strings.NewReader(file), sheet.Defaults{Owner: "Ada"})
	if err != nil || len(list.Wallets) != 2 || len(list.Warnings) > 0 {
		t.Fatalf("%+v: %v", list, err)
	}
	if first, second := list.Wallets[0], list.Wallets[1]; first.Owner != "Acme Ltd" || !first.EveryChain || second.Owner != "Ada" || second.EveryChain {
		t.Errorf("got %+v", list.Wallets)
	}
}
