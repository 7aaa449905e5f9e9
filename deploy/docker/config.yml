# The image's config. Override it with variables, or mount another file at /app/config.yml.
# It sets no rate limit, which would also bind a node named by LAVA_RPC_ENDPOINT.
network:
  chain_id: lava-mainnet-1
  endpoints:
    - kind: rpc
      url: https://lava.tendermintrpc.lava.build:443
      headers: {lava-extension: archive}
    - kind: rest
      url: https://lava.rest.lava.build:443
      headers: {lava-extension: archive}
indexer:
  fetch_workers: 0
  fetch_batch_size: 10
database:
  host: postgres
