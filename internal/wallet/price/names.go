package price

import "github.com/basalt-indexer/basalt/internal/wallet"

// coin is a token as the services name it. A name is empty where it is not known.
type coin struct {
	native   string // CoinGecko's id of a native coin, which DefiLlama takes too
	llama    string // DefiLlama's chain
	platform string // CoinGecko's asset platform
	token    string // empty for a native coin
}

// coin names a key's token. It is not ok if the token is no address.
func (c *Client) coin(key Key) (named coin, ok bool) {
	names := c.networks.Of(key.Chain).Prices
	if key.Token == wallet.Native {
		return coin{native: names.CoinAt(key.Time)}, true
	}
	token, err := key.Chain.Address(key.Token)
	return coin{llama: names.DefiLlama, platform: names.CoinGecko, token: token}, err == nil
}

func (c coin) llamaID() string {
	if c.token == "" {
		return "coingecko:" + c.native
	}
	return c.llama + ":" + c.token
}
