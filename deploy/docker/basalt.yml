# What both compose files share. All of .env reaches Basalt, and from the shell the variables listed here.
services:
  basalt:
    image: ${BASALT_IMAGE:-basalt}
    build: {context: ../.., dockerfile: deploy/Dockerfile}
    restart: unless-stopped
    stop_grace_period: 1m
    cap_drop: [ALL]
    ports: ["${BASALT_LISTEN:-127.0.0.1:8080}:8080"]
    volumes:
      - type: bind
        source: ${BASALT_CONFIG:-./config.yml}
        target: /app/config.yml
        read_only: true
      - ../../aggregates:/app/aggregates:ro
    env_file: [{path: ../.env, required: false}]
    environment:
      LAVA_CHAIN_ID:
      LAVA_RPC_ENDPOINT:
      LAVA_RPC_ENDPOINTS:
      INDEXER_START_HEIGHT:
      INDEXER_END_HEIGHT:
      INDEXER_EARLIEST_MODE:
      INDEXER_HANDLERS:
      INDEXER_TIP_CONFIRMATIONS:
      INDEXER_FETCH_WORKERS:
      INDEXER_FETCH_BATCH_SIZE:
      INDEXER_HARD_MAX:
      DB_PORT:
      DB_USER:
      DB_PASSWORD:
      DB_DATABASE:
      DB_SCHEMA:
      DB_POOL_SIZE:
      WEB_TOKEN:
      WEB_PROTECT_READS:
      ALERTS_HEARTBEAT_URL:
      LOG_FORMAT:
      LOG_LEVEL:
      GRAPHQL_ENABLED:
      GRAPHQL_UPSTREAM:
      SNAPSHOTTERS_HANDLERS:
      SNAPSHOTTERS_CHECK_INTERVAL:
      PROVIDER_REWARDS_EARLIEST_DATE:
      PROVIDER_REWARDS_CONCURRENCY:
      PROVIDER_REWARDS_REST_URL:
      DENOM_PRICES_EARLIEST_DATE:
      COINGECKO_API_URL:
      SUPPLY_REST_URL:
