.PHONY: bench soak

# SCENARIO is a list of: dense sparse scale bulky tuned roundtrip disk tip hosts large soak, with commas.
SCENARIO ?= dense,sparse,scale

bench: build postgres ## Measure speed and memory (PEER=<lava-indexer> SCENARIO=dense,... RUNS=3 BLOCKS=N DURATION=1h)
	go run ./internal/bench -scenario '$(SCENARIO)' -peer '$(PEER)' \
		$(if $(RUNS),-runs $(RUNS)) $(if $(BLOCKS),-blocks $(BLOCKS)) $(if $(DURATION),-duration $(DURATION))

soak: postgres ## Run the fault and crash tests at full length: 1,000 seeds, 200 kills, 20 database crashes
	BASALT_SOAK=1 $(WITH_PG) go -C e2e test -count=1 -timeout 3h $(TESTFLAGS) ./...
