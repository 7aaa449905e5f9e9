.PHONY: keys captures bench-console

keys: ## Write docs/keys.md from the key table
	go test -count=1 ./ui/keys -update

captures: postgres ## Picture the demo for the docs (needs tmux and Chromium)
	go -C e2e test -count=1 ./console -run '^TestCaptures$$' -pictures $(CURDIR)/docs/img

bench-console: postgres ## Measure the console's share of throughput, its bytes a second, its key latency and 100,000 dead letters
	$(WITH_PG) go test ./internal/monitor/live -run '^$$' -bench . -benchtime 10x
	$(WITH_PG) go -C e2e test ./console -run '^$$' -bench . -benchtime 1x -timeout 20m
