network:
  chain_id: lava-sim-1
  endpoints:
    - {kind: rpc, url: "NODE_URL"}
indexer:
  start_height: 1
  failure_max_retries: 1
events:
  - name: transfers
    type: transfer
    tx_only: true
    columns: [{name: recipient}, {name: sender}]
wallets:
  providers: [{type: etherscan, url: "WORLD_URL/etherscan", chains: ["evm:1"]}]
  prices: [{type: defillama, url: "WORLD_URL/defillama"}]
  consumers:
    - {name: app, url: "CONSUMER_URL", secret: whsec_c2VjcmV0LW9mLXRoZS1jb25zdW1lcg==, retry_delay: 50ms, attempts: 1000}
