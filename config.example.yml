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

indexer:
  start_height: 1
  end_height: 0        # 0 follows the tip.
  fetch_workers: 0     # 0 sizes them to the CPUs and memory at hand.
  fetch_batch_size: 10 # Heights a request. 0 adapts to the nodes.
  # earliest_mode: false # true starts at the oldest block that any node holds.
  # tip_confirmations: 0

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

# web:
#   enabled: true
#   addr: ":8080"

# graphql:
#   enabled: false
#   upstream: http://graphql:5000

# log:
#   format: json
#   level: info

# snapshotters:
#   handlers: [all] # Or [none], or some of provider_rewards, denom_prices and supply.
#   check_interval: 10m

# Wallet history, with or without the blocks above: see docs/wallets.md.
# wallets:
#   providers:
#     - {type: etherscan, api_key: YOUR_KEY, chains: [ethereum, base]}
#     - {type: helius, api_key: YOUR_KEY}
#   prices: [{type: defillama}]
