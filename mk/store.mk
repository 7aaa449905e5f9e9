.PHONY: bench-store

STOREBENCH = go -C e2e run ./cometbft/storebench -dir $(CURDIR)/bin/stores -backend $(or $(BACKEND),goleveldb)
HEIGHTS ?= 100000 1000000

# The stores are written by a process of their own, since Linux counts a parent's memory in its child's peak.
bench-store: build postgres ## Index node stores of growing size (HEIGHTS='100000 1000000' BACKEND=goleveldb|pebbledb)
	$(STOREBENCH) $(HEIGHTS)
	$(WITH_PG) $(STOREBENCH) -basalt $(CURDIR)/bin/basalt $(HEIGHTS)
