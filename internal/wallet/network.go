package wallet

// Network describes a chain and its coin.
type Network struct {
	Chain    Chain
	Name     string // such as "ethereum"
	Symbol   string // of the native coin
	Decimals int    // of the native coin

	// Wrapped is the contract or mint of the wrapped native coin, which is
	// folded into [Native]. It is empty where none is known.
	Wrapped string
	// WrapEmitsTransfer is set where wrapping mints with a Transfer event. The
	// classic wrapper emits only Deposit and Withdrawal, which most providers omit.
	WrapEmitsTransfer bool
	// L1Fee is set on rollups that charge a data fee on top of gas.
	L1Fee bool

	// coinContract is where the native coin poses as a token, if anywhere.
	coinContract string
	aliases      []string
}

// SystemAddress emits a Transfer event for every movement of the native coin, on chains with EIP-7708.
const SystemAddress = "0xfffffffffffffffffffffffffffffffffffffffe"

// Echoes reports whether a token's Transfer events only repeat movements of the native coin.
func (n Network) Echoes(token string) bool {
	return token == SystemAddress || token == n.coinContract && token != ""
}

// Coin returns the native coin as an asset.
func (n Network) Coin() Asset { return Asset{Token: Native, Decimals: n.Decimals, Symbol: n.Symbol} }

const opStackWETH = "0x4200000000000000000000000000000000000006"

var networks = []Network{
	{
		Chain: Ethereum, Name: "ethereum", aliases: []string{"eth", "mainnet", "ethereum-mainnet"},
		Symbol: "ETH", Decimals: 18, Wrapped: "0xc02aaa39b223fe8d0a0e5c4f27ead9083c756cc2",
	},
	{
		Chain: "evm:10", Name: "optimism", aliases: []string{"op", "op-mainnet"},
		Symbol: "ETH", Decimals: 18, Wrapped: opStackWETH, L1Fee: true,
	},
	{
		Chain: "evm:56", Name: "bsc", aliases: []string{"bnb", "bnb-chain", "bnb-smart-chain", "binance-smart-chain"},
		Symbol: "BNB", Decimals: 18, Wrapped: "0xbb4cdb9cbd36b01bd1cbaebf2de08d9173bc095c",
	},
	{
		Chain: "evm:100", Name: "gnosis", aliases: []string{"xdai", "gnosis-chain"},
		Symbol: "XDAI", Decimals: 18, Wrapped: "0xe91d153e0b41518a2ce8dd3d7944fa863463a97d",
	},
	{
		Chain: "evm:137", Name: "polygon", aliases: []string{"matic", "polygon-pos"},
		Symbol: "POL", Decimals: 18, Wrapped: "0x0d500b1d8e8ef31e21c99d1db9a6444d3adf1270",
		coinContract: "0x0000000000000000000000000000000000001010",
	},
	{
		Chain: "evm:8453", Name: "base",
		Symbol: "ETH", Decimals: 18, Wrapped: opStackWETH, L1Fee: true,
	},
	{
		Chain: "evm:42161", Name: "arbitrum", aliases: []string{"arb", "arbitrum-one"},
		Symbol: "ETH", Decimals: 18, Wrapped: "0x82af49447d8a07e3bd95bd0d56f35241523fbab1", WrapEmitsTransfer: true,
	},
	{
		Chain: "evm:43114", Name: "avalanche", aliases: []string{"avax", "avalanche-c-chain"},
		Symbol: "AVAX", Decimals: 18, Wrapped: "0xb31f66aa3c1e785363f0875a1b74e27b85fd66c7",
	},
	{
		Chain: "evm:59144", Name: "linea",
		Symbol: "ETH", Decimals: 18, Wrapped: "0xe5d7c2a44ffddf6b295a15c148167daaaf5cf34f",
	},
	{
		Chain: Solana, Name: "solana", aliases: []string{"sol", "solana:solana"},
		Symbol: "SOL", Decimals: 9, Wrapped: "So11111111111111111111111111111111111111112",
	},
}
