.PHONY: bench soak

# SCENARIO is a list of: real tables lookups dense sparse scale bulky tuned roundtrip disk tip hosts large soak, with commas.
# real needs NODE_RPC=<RPC URL>, and takes NODE_GRPC=<URL>, NODE_REST=<URL>, NODE_HOME=<folder> and FROM=<height>.
# tables needs all three URLs, and takes JUNO=<checkout with build/juno>. For lookups, BLOCKS counts transactions.
SCENARIO ?= $(if $(NODE_RPC),real,dense,sparse,scale)

bench: build postgres ## Measure speed and memory (PEER=<lava-indexer> NODE_RPC=<url> SCENARIO=dense,... RUNS=3 BLOCKS=N DURATION=1h)
	go run ./tools/bench -scenario '$(SCENARIO)' -peer '$(PEER)' -juno '$(JUNO)' \
		-node '$(NODE_RPC)' -node-grpc '$(NODE_GRPC)' -node-rest '$(NODE_REST)' -node-home '$(NODE_HOME)' $(if $(FROM),-from $(FROM)) \
		$(if $(RUNS),-runs $(RUNS)) $(if $(BLOCKS),-blocks $(BLOCKS)) $(if $(DURATION),-duration $(DURATION))

soak: postgres ## Run the fault and crash tests at full length: 1,000 seeds, 200 kills, 20 database crashes
	BASALT_SOAK=1 $(WITH_PG) go -C e2e test -count=1 -timeout 3h $(TESTFLAGS) ./...
