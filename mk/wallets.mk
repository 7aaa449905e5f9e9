.PHONY: bench-wallets scale-wallets

WALLET_BENCH = go -C e2e test ./wallets -run '^$$' -benchtime 1x -timeout 2h -baseline=$(abspath $(BASELINE)) -bench

bench-wallets: postgres ## Measure one process from a simulated provider to derived rows (WALLETS=400 ACTIONS=1000000 BASELINE=binary)
	$(WALLET_BENCH) Sync -wallets $(or $(WALLETS),400) -actions $(or $(ACTIONS),1000000)

scale-wallets: postgres ## Sync with three processes, kill one, and compare with a rebuild (WALLETS=100000 ACTIONS=5000000 BASELINE=binary)
	$(WALLET_BENCH) Scale -wallets $(or $(WALLETS),100000) -actions $(or $(ACTIONS),5000000)
