# Copy this file to config.yml, edit it, and run `basalt config check`.
# Keys that are commented out show their defaults. docs/config.md describes them all.

network:
  chain_id: lava-mainnet-1 # An endpoint that serves another chain is not used.
  endpoints:
    - name: lava-rpc
      kind: rpc
      url: https://lava.tendermintrpc.lava.build:443
      headers:
        lava-extension: archive
      max_in_flight: 8 # A public node is shared: be gentle with it.
      rate_limit: 20   # Requests a second.
    # The snapshotters need a REST endpoint that holds old state.
    - name: lava-rest
      kind: rest
      url: https://lava.rest.lava.build:443
      headers:
        lava-extension: archive
      max_in_flight: 4
      rate_limit: 10
    # History comes faster from your own node's gRPC port, and fastest from a stopped node's folder.
    # - {kind: grpc, url: "http://localhost:9090"}
    # - {kind: store, path: ~/.lava}

indexer:
  start_height: 1
  end_height: 0        # 0 follows the tip.
  # keep: 0            # Remove rows older than this, such as 90d. 0 keeps all.
  fetch_workers: 0     # 0 sizes them to the CPUs and memory at hand.
  # fetch_batch_size: 50 # The most heights in a fetch. Each node gets as many as suit it.
  # earliest_mode: false # true starts at the oldest block that any node holds.
  # tip_confirmations: 0

# Blocks, transactions, messages and addresses are stored too, given [blocks, transactions] here
# or -tables. See docs/chain-tables.md.

# With no database setting, Basalt runs a private PostgreSQL in its data folder.
# To use your own, set DATABASE_URL, or the DB_* variables, or these:
# database:
#   host: localhost
#   port: 5432
#   user: postgres
#   database: postgres
#   ssl_mode: disable
#   schema: app
#   pool_size: 8

# aggregates_dir: ./aggregates

web:
  # Only this host can read the page and the API. In a container, or for other hosts, use ":8080".
  addr: "127.0.0.1:8080"
  # enabled: true
  # protect_reads: false # true asks every reader for WEB_TOKEN.

# Who is told when something is wrong: see docs/health.md.
# alerts:
#   after: 30s
#   webhooks:
#     - {url: "https://hooks.slack.com/services/YOUR/OWN/URL"}

# graphql:
#   enabled: false
#   upstream: http://graphql:5000

# log:
#   format: json
#   level: info

# snapshotters:
#   handlers: [all] # Or [none], or some of provider_rewards, denom_prices and supply.
#   check_interval: 10m

# To deliver rows and wallet messages over HTTP, NATS or Kafka, add `sinks`: see docs/sinks.md.

# Wallet history, with or without the blocks above: see docs/wallets.md.
# wallets:
#   providers:
#     - {type: etherscan, api_key: YOUR_KEY, chains: [ethereum, base]}
#     - {type: helius, api_key: YOUR_KEY}
#   prices: [{type: defillama}]
