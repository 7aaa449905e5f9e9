package wallet

const (
	opStackWETH = "0x4200000000000000000000000000000000000006"
	// On zkSync and its kin, a system contract keeps the coin, and gas is paid to the bootloader.
	zkStackCoin       = "0x000000000000000000000000000000000000800a"
	zkStackBootloader = "0x0000000000000000000000000000000000008001"
)

// builtIn is the table of facts by chain. Addresses are in canonical form.
var builtIn = []Network{
	{
		Chain: Ethereum, Name: "ethereum", otherNames: []string{"eth", "mainnet"},
		Symbol: "ETH", Decimals: 18, Wrapped: "0xc02aaa39b223fe8d0a0e5c4f27ead9083c756cc2",
		Prices: PriceNames{DefiLlama: "ethereum", CoinGecko: "ethereum", Coin: "ethereum"},
		Stablecoins: []string{
			"0xa0b86991c6218b36c1d19d4a2e9eb0ce3606eb48", // USDC
			"0xdac17f958d2ee523a2206206994597c13d831ec7", // USDT
			"0x6b175474e89094c44da98b954eedeac495271d0f", // DAI
			"0xdc035d45d973e3ec169d2276ddab16f1e407384f", // USDS
			"0x4fabb145d64652a948d72533023f6e7a623c7c53", // BUSD
			"0xc5f0f7b66764f6ec8c8dff7ba683102295e16409", // FDUSD
		},
		Aliases: map[string]string{ // Monerium's first contracts, and their successors
			"0x3231cb76718cdef2155fc47b5286d82e6eda273f": "0x39b8b6385416f4ca36a20319f70d28621895279d", // EURe
			"0x7ba92741bf2a568abc6f1d3413c58c6e0244f8fd": "0x78a20b7af85156b4389a349aa4c96efc2e509768", // GBPe
			"0xbc5142e0cc5eb16b47c63b0f033d4c2480853a52": "0x05968f40939fdc016ad58f82cd08da884825ad55", // USDe
			"0xc642549743a93674cf38d6431f75d6443f88e3e2": "0x38d22bd604c4549e2cc15e94b8e22e6fe4ae82b4", // ISKe
		},
		restatements: moneriumOnEthereum,
	},
	{
		Chain: "evm:10", Name: "optimism", otherNames: []string{"op"},
		Symbol: "ETH", Decimals: 18, Wrapped: opStackWETH, L1Fee: true,
		Prices: PriceNames{DefiLlama: "optimism", CoinGecko: "optimistic-ethereum", Coin: "ethereum"},
		Stablecoins: []string{
			"0x0b2c639c533813f4aa9d7837caf62653d097ff85", // USDC
			"0x7f5c764cbc14f9669b88837ca1490cca17c31607", // USDC.e
			"0x94b008aa00579c1307b0ef2c499ad98a8ce58e58", // USDT
			"0xda10009cbd5d07dd0cecc66161fc93d7c9000da1", // DAI
		},
		Aliases: map[string]string{"0xdeaddeaddeaddeaddeaddeaddeaddeaddead0000": Native}, // before Bedrock
	},
	{
		Chain: "evm:25", Name: "cronos",
		Symbol: "CRO", Decimals: 18, Wrapped: "0x5c7f8a570d578ed84e63fdfa7b1ee72deae1ae23",
		Prices: PriceNames{DefiLlama: "cronos", CoinGecko: "cronos", Coin: "crypto-com-chain"},
		Stablecoins: []string{
			"0x3d7f2c478aafdb65542bcb44bceec05849999d2d", // USDC
			"0xc21223249ca28397b4b6541dffaecc539bff0c59", // USDC.e
			"0x66e428c3f67a68878562e79a0234c1f83c208770", // USDT
		},
	},
	{
		Chain: "evm:56", Name: "bsc", otherNames: []string{"bnb", "bnb-smart-chain", "binance-smart-chain"},
		Symbol: "BNB", Decimals: 18, Wrapped: "0xbb4cdb9cbd36b01bd1cbaebf2de08d9173bc095c",
		Prices: PriceNames{DefiLlama: "bsc", CoinGecko: "binance-smart-chain", Coin: "binancecoin"},
		Stablecoins: []string{
			"0x8ac76a51cc950d9822d68b83fe1ad97b32cd580d", // USDC
			"0x55d398326f99059ff775485246999027b3197955", // USDT
			"0x1af3f329e8be154074d8769d1ffa4ee058b1dbc3", // DAI
			"0xe9e7cea3dedca5984780bafc599bd69add087d56", // BUSD
			"0xc5f0f7b66764f6ec8c8dff7ba683102295e16409", // FDUSD
		},
	},
	{
		Chain: "evm:100", Name: "gnosis", otherNames: []string{"xdai"},
		Symbol: "XDAI", Decimals: 18, Wrapped: "0xe91d153e0b41518a2ce8dd3d7944fa863463a97d", BridgeMints: true, StakesToken: true,
		Prices: PriceNames{DefiLlama: "xdai", CoinGecko: "xdai", Coin: "xdai"},
		Stablecoins: []string{
			"0xddafbb505ad214d7b80b1f830fccc89b60fb7a83", // USDC
			"0x2a22f9c3b484c3629090feed35f17ff8f88f76f0", // USDC.e
			"0x4ecaba5870353805a9f068101a40e0f32ed605c6", // USDT
		},
		Aliases: map[string]string{ // Monerium's first contracts, and their successors
			"0xcb444e90d8198415266c6a2724b7900fb12fc56e": "0x420ca0f9b9b604ce0fd9c18ef134c705e5fa3430", // EURe
			"0x5cb9073902f2035222b9749f8fb0c9bfe5527108": "0x8e34bfec4f6eb781f9743d9b4af99cd23f9b7053", // GBPe
			"0x20e694659536c6b46e4b8be8f6303ffcd8d1df69": "0x50d1a74f4b6dcacddd97fd442c0e22a4c97f2b7f", // USDe
			"0xd8f84bf2e036a3c8e4c0e25ed2aae0370f3ccca8": "0x614bd419d3735c9eb51542c06e5acc09a9953f61", // ISKe
		},
		restatements: moneriumOnGnosis,
	},
	{
		Chain: "evm:137", Name: "polygon", otherNames: []string{"matic", "polygon-pos"},
		Symbol: "POL", Decimals: 18, Wrapped: "0x0d500b1d8e8ef31e21c99d1db9a6444d3adf1270", BridgeMints: true,
		Prices: PriceNames{
			DefiLlama: "polygon", CoinGecko: "polygon-pos", Coin: "polygon-ecosystem-token",
			FormerCoin: "matic-network", RenamedAt: 1725451200, // 4 September 2024
		},
		Stablecoins: []string{
			"0x3c499c542cef5e3811e1192ce70d8cc03d5c3359", // USDC
			"0x2791bca1f2de4661ed88a30c99a7a9449aa84174", // USDC.e
			"0xc2132d05d31c914a87c6611c10748aeb04b58e8f", // USDT
			"0x8f3cf7ad23cd3cadbd9735aff958023239c6a063", // DAI
		},
		Aliases: map[string]string{
			"0x0000000000000000000000000000000000001010": Native,
			// Monerium's first contracts, and their successors
			"0x18ec0a6e18e5bc3784fdd3a3634b31245ab704f6": "0xe0aea583266584dafbb3f9c3211d5588c73fea8d", // EURe
			"0x75792cbdb361d80ba89271a079efee62c29fa324": "0x646beea7a02fdada34c8e118949fe32350ab2206", // GBPe
			"0x64e97c1a6535afd4a313ef46f88a64a34250b719": "0x91e2b584908c2807efc9f846e0c2a1fe875c5141", // USDe
			"0xf1bbf27a9d659d326efbfa5d284ebaefb803983d": "0xd053fc09e8f05a43da4ecc40a750559c938c8131", // ISKe
		},
		restatements: moneriumOnPolygon,
	},
	{
		Chain: "evm:324", Name: "zksync", otherNames: []string{"zksync-era", "era"},
		Symbol: "ETH", Decimals: 18, Wrapped: "0x5aea5775959fbc2557cc8789bc1bf90a239d9a91", WrapEmitsTransfer: true,
		Prices: PriceNames{DefiLlama: "era", CoinGecko: "zksync", Coin: "ethereum"},
		Stablecoins: []string{
			"0x1d17cbcf0d6d143135ae902365d2e5e2a16538d4", // USDC
			"0x3355df6d4c9c3035724fd0e3914de96a5a83aaf4", // USDC.e
			"0x493257fd37edb34451f62edf8d2a0c418852ba4c", // USDT
			"0x4b9eb6c0b6ea15176bbf62841c6b2a8a398cb656", // DAI
		},
		Aliases: map[string]string{zkStackCoin: Native}, LogsCoin: true, FeeCollector: zkStackBootloader,
	},
	{
		Chain: "evm:747", Name: "flow", otherNames: []string{"flow-evm"},
		Symbol: "FLOW", Decimals: 18, Wrapped: "0xd3bf53dac106a0290b0483ecbc89d40fcc961f3e",
		Prices: PriceNames{DefiLlama: "flow", CoinGecko: "flow-evm", Coin: "flow"},
		Stablecoins: []string{
			"0xf1815bd50389c46847f0bda824ec8da914045d14", // USDC, by Stargate
		},
	},
	{
		Chain: "evm:2741", Name: "abstract",
		Symbol: "ETH", Decimals: 18, Wrapped: "0x3439153eb7af838ad19d56e1571fbd09333c2809",
		Prices: PriceNames{DefiLlama: "abstract", CoinGecko: "abstract", Coin: "ethereum"},
		Stablecoins: []string{
			"0x84a71ccd554cc1b02749b35d22f684cc8ec987e1", // USDC.e
			"0x0709f39376deee2a2dfc94a58edeb2eb9df012bd", // USDT
		},
		Aliases: map[string]string{zkStackCoin: Native}, LogsCoin: true, FeeCollector: zkStackBootloader,
	},
	{
		Chain: "evm:8453", Name: "base",
		Symbol: "ETH", Decimals: 18, Wrapped: opStackWETH, L1Fee: true,
		Prices: PriceNames{DefiLlama: "base", CoinGecko: "base", Coin: "ethereum"},
		Stablecoins: []string{
			"0x833589fcd6edb6e08f4c7c32d4f71b54bda02913", // USDC
			"0xd9aaec86b65d86f6a7b5b1b0c42ffa531710b6ca", // USDbC
			"0xfde4c96c8593536e31f229ea8f37b2ada2699bb2", // USDT
			"0x50c5725949a6f0c72e6c4a641f24049a917db0cb", // DAI
		},
	},
	{
		Chain: "evm:42161", Name: "arbitrum", otherNames: []string{"arb", "arbitrum-one"},
		Symbol: "ETH", Decimals: 18, Wrapped: "0x82af49447d8a07e3bd95bd0d56f35241523fbab1", WrapEmitsTransfer: true,
		Prices: PriceNames{DefiLlama: "arbitrum", CoinGecko: "arbitrum-one", Coin: "ethereum"},
		Stablecoins: []string{
			"0xaf88d065e77c8cc2239327c5edb3a432268e5831", // USDC
			"0xff970a61a04b1ca14834a43f5de4533ebddb5cc8", // USDC.e
			"0xfd086bc7cd5c481dcc9c85ebe478a1c0b69fcbb9", // USDT
			"0xda10009cbd5d07dd0cecc66161fc93d7c9000da1", // DAI
		},
	},
	{
		Chain: "evm:42220", Name: "celo",
		Symbol: "CELO", Decimals: 18,
		Prices: PriceNames{DefiLlama: "celo", CoinGecko: "celo", Coin: "celo"},
		Stablecoins: []string{
			"0xceba9300f2b948710d2653dd7b07f33a8b32118c", // USDC
			"0x48065fbbe25f71c9282ddf5e1cd6d6a887483d5e", // USDT
		},
		Aliases: map[string]string{"0x471ece3750da237f93b8e339c536989b8978a438": Native},
	},
	{
		Chain: "evm:43114", Name: "avalanche", otherNames: []string{"avax", "avax-c-chain", "avalanche-c-chain"},
		Symbol: "AVAX", Decimals: 18, Wrapped: "0xb31f66aa3c1e785363f0875a1b74e27b85fd66c7",
		Prices: PriceNames{DefiLlama: "avax", CoinGecko: "avalanche", Coin: "avalanche-2"},
		Stablecoins: []string{
			"0xb97ef9ef8734c71904d8002f8b6bc66dd9c48a6e", // USDC
			"0xa7d7079b0fead91f3e65f86e8915cb59c1a4c664", // USDC.e
			"0x9702230a8ea53601f5cd2dc00fdbc13d4df4a8c7", // USDT
			"0xc7198437980c041c805a1edcba50c1ce5db95118", // USDT.e
			"0xd586e7f844cea2f87f50152665bcbc2c279d8d70", // DAI.e
		},
	},
	{
		Chain: "evm:59144", Name: "linea",
		Symbol: "ETH", Decimals: 18, Wrapped: "0xe5d7c2a44ffddf6b295a15c148167daaaf5cf34f",
		Prices: PriceNames{DefiLlama: "linea", CoinGecko: "linea", Coin: "ethereum"},
		Stablecoins: []string{
			"0x176211869ca2b568f2a7d4ee941e073a821ee1ff", // USDC
			"0xa219439258ca9da29e9cc4ce5596924745e12b93", // USDT
			"0x4af15ec2a0bd43db75dd04e62faa3b8ef36b00d5", // DAI
		},
	},
	{
		Chain: Solana, Name: "solana", otherNames: []string{"sol", "solana:solana"},
		Symbol: "SOL", Decimals: 9, Wrapped: "So11111111111111111111111111111111111111112",
		Prices: PriceNames{DefiLlama: "solana", CoinGecko: "solana", Coin: "solana"},
		Stablecoins: []string{
			"EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v", // USDC
			"Es9vMFrzaCERmJfrF4H2FYD4KCoNkY11McCe8BenwNYB", // USDT
			"2b1kV6DkPAnxd5ixfnxCpjxmKwqjjaYmCZfHsFu24GXo", // PYUSD
		},
	},
}
