package config

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/wallet"
)

func (w *Wallets) validate(c *checker) {
	w.validateSources(c)
	w.validatePace(c)
	w.Spam.validate(c)
	w.MoralisStreams.Secret = strings.TrimSpace(w.MoralisStreams.Secret)
	for i := range w.Consumers {
		key := fmt.Sprintf("wallets.consumers[%d]", i)
		w.Consumers[i].validateDelivery(c, key)
		w.Consumers[i].validateEndpoint(c, key)
		if name := w.Consumers[i].Name; slices.ContainsFunc(w.Consumers[:i], func(o Consumer) bool { return o.Name == name }) {
			c.fail(key+".name", "%q is taken; each consumer needs a name of its own", name)
		}
	}
}

func (w *Wallets) validateSources(c *checker) {
	for i := range w.Providers {
		p, key := &w.Providers[i], fmt.Sprintf("wallets.providers[%d]", i)
		c.source(key, &p.Type, &p.URL, &p.APIKey, p.RateLimit)
		c.chains(key+".chains", p.Chains)
		c.headers(key+".headers", p.Headers)
	}
	for i := range w.Prices {
		p := &w.Prices[i]
		c.source(fmt.Sprintf("wallets.prices[%d]", i), &p.Type, &p.URL, &p.APIKey, p.RateLimit)
	}
	c.chains("wallets.accepted_chains", w.AcceptedChains)
	w.Chains = byChain(c, "wallets.chains", w.Chains, c.walletChain)
}

func (w *Wallets) validatePace(c *checker) {
	between(c, "wallets.workers", w.Workers, 1, 1000)
	between(c, "wallets.retries", w.Retries, 0, 100)
	between(c, "wallets.run_actions", w.RunActions, 1, 100_000)
	between(c, "wallets.reorg_blocks", w.ReorgBlocks, 0, 1_000_000)
	between(c, "wallets.max_transactions", w.MaxTransactions, 1, 1_000_000_000)
	between(c, "wallets.job_attempts", w.JobAttempts, 1, 1000)
	between(c, "wallets.evm.window_days", w.EVM.WindowDays, 1, 36_500)
	between(c, "wallets.solana.window_days", w.Solana.WindowDays, 1, 36_500)
	between(c, "wallets.solana.poll_wallets", w.Solana.PollWallets, 1, 10_000)
	between(c, "wallets.sweep.chunk", w.Sweep.Chunk, 1, 10_000)
	between(c, "wallets.sweep.skip_within", w.Sweep.SkipWithin, 0, 1_000_000_000)
	c.positive("wallets.timeout", w.Timeout)
	c.positive("wallets.retry_delay", w.RetryDelay)
	c.positive("wallets.price_retry", w.PriceRetry)
	c.positive("wallets.price_refresh", w.PriceRefresh)
	c.positive("wallets.sweep.interval", w.Sweep.Interval)
	c.positive("wallets.solana.poll_interval", w.Solana.PollInterval)
	c.within("wallets.head_poll", w.HeadPoll, 0, time.Hour)
	c.within("wallets.evm.continuation", w.EVM.Continuation, 0, 24*time.Hour)
	c.within("wallets.solana.continuation", w.Solana.Continuation, 0, 24*time.Hour)
	c.within("wallets.takeover_after", w.TakeoverAfter, time.Second, 24*time.Hour)
	c.within("wallets.price_resolution", w.PriceResolution, time.Second, 24*time.Hour)
	w.PriceResolution = w.PriceResolution.Truncate(time.Second)
}

func (s *SpamLists) validate(c *checker) {
	tokens := func(key string, chain wallet.Chain, list []string) []string {
		for i := range list {
			list[i] = c.address(fmt.Sprintf("%s[%d]", key, i), chain, list[i])
		}
		return list
	}
	s.Allow = byChain(c, "wallets.spam.allow", s.Allow, tokens)
	s.Deny = byChain(c, "wallets.spam.deny", s.Deny, tokens)
	for chain, denied := range s.Deny {
		for _, token := range s.Allow[chain] {
			if token != "" && slices.Contains(denied, token) {
				c.fail("wallets.spam", "%s on %s is both allowed and denied; keep it in one list", token, chain)
			}
		}
	}
}

var consumerName = regexp.MustCompile(`^[a-z0-9]+([_-][a-z0-9]+)*$`)

func (v *Consumer) validateEndpoint(c *checker, key string) {
	// Only a copy loses its trailing slash, which a consumer's route may need.
	v.URL = strings.TrimSpace(v.URL)
	c.httpURL(key+".url", new(v.URL))
	c.headers(key+".headers", v.Headers)
	if _, err := v.Key(); err != nil {
		c.fail(key+".secret", "%v", err)
	}
}

func (v *Consumer) validateDelivery(c *checker, key string) {
	if !consumerName.MatchString(v.Name) || len(v.Name) > 40 {
		c.fail(key+".name", "got %.60q; want up to 40 lower-case letters, digits, - and _, such as alerts", v.Name)
	}
	orDefault(&v.Timeout, 15*time.Second)
	orDefault(&v.Attempts, 30)
	orDefault(&v.RetryDelay, 5*time.Second)
	orDefault(&v.Workers, 4)
	between(c, key+".attempts", v.Attempts, 1, 1000)
	between(c, key+".workers", v.Workers, 1, 1000)
	c.within(key+".timeout", v.Timeout, time.Millisecond, 5*time.Minute)
}

// source leaves the type, and what each type needs, to the package that opens it.
func (c *checker) source(key string, kind, url, apiKey *string, rate float64) {
	*kind, *apiKey = strings.ToLower(*kind), strings.TrimSpace(*apiKey)
	if *url != "" {
		c.httpURL(key+".url", url)
	}
	between(c, key+".rate_limit", rate, 0, 1_000_000)
}

func (c *checker) within(key string, d, lo, hi time.Duration) {
	if d < lo || d > hi {
		c.fail(key, "got %s; want a duration from %s to %s", d, lo, hi)
	}
}

func (c *checker) chain(key string, name wallet.Chain) wallet.Chain {
	chain, err := wallet.ParseChain(string(name))
	if err != nil {
		c.fail(key, "%v", err)
	}
	return chain
}

func (c *checker) chains(key string, chains []wallet.Chain) {
	for i := range chains {
		chains[i] = c.chain(key, chains[i])
	}
}

func (c *checker) address(key string, chain wallet.Chain, given string) string {
	address, err := chain.Address(given)
	if err != nil {
		c.fail(key, "%v", err)
	}
	if warning := wallet.ChecksumWarning(given); warning != "" {
		c.warn(key, "%s", warning)
	}
	return address
}

// byChain rewrites a map with canonical chains as its keys, and with each value checked.
func byChain[V any](c *checker, key string, given map[wallet.Chain]V, check func(string, wallet.Chain, V) V) map[wallet.Chain]V {
	if given == nil {
		return nil
	}
	checked := map[wallet.Chain]V{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		key := join(key, string(name))
		chain := c.chain(key, name)
		if _, twice := checked[chain]; twice {
			c.fail(key, "%s is also listed under another name; keep one of the two", chain)
		} else if chain != "" {
			checked[chain] = check(key, chain, given[name])
		}
	}
	return checked
}
