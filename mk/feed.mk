.PHONY: bench-feed

bench-feed: postgres ## Measure the feed: its cost to a backfill, a follower's delay, and delivery to NATS (needs nats-server)
	go -C e2e test ./feed -run '^$$' -bench . -benchtime 1x -count $(or $(RUNS),3)
