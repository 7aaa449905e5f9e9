# For development: PostgreSQL with pg_cron, Basalt and PostGraphile, on loopback only.
#   cp deploy/.env.example deploy/.env   # and set DB_PASSWORD
#   docker compose -f deploy/docker-compose.yml up -d --build
name: basalt

services:
  postgres:
    build: {context: docker, dockerfile: postgres.Dockerfile}
    restart: unless-stopped
    shm_size: 1gb
    command:
      - --shared_preload_libraries=pg_cron
      - --cron.database_name=${DB_DATABASE:-postgres}
      - --cron.use_background_workers=on
      - --shared_buffers=512MB
      - --max_wal_size=4GB
      - --checkpoint_timeout=15min
    environment:
      POSTGRES_USER: ${DB_USER:-postgres}
      POSTGRES_PASSWORD: ${DB_PASSWORD:?set DB_PASSWORD in deploy/.env}
      POSTGRES_DB: ${DB_DATABASE:-postgres}
    ports: ["127.0.0.1:5432:5432"]
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      # Over TCP, because the server that runs during the first set-up listens on its socket alone.
      test: [CMD, pg_isready, -q, -h, 127.0.0.1]
      interval: 2s
      retries: 60

  basalt:
    extends: {file: docker/basalt.yml, service: basalt}
    depends_on:
      postgres: {condition: service_healthy}
    environment:
      DB_HOST: postgres
      DB_PORT: "5432"
      DB_SSLMODE: disable
      GRAPHQL_ENABLED: "true"

  graphql:
    build: graphql
    restart: unless-stopped
    depends_on:
      postgres: {condition: service_healthy}
    environment:
      PGHOST: postgres
      PGUSER: ${DB_USER:-postgres}
      PGPASSWORD: ${DB_PASSWORD}
      PGDATABASE: ${DB_DATABASE:-postgres}
      GRAPHQL_SCHEMAS: ${DB_SCHEMA:-app},signals
    ports: ["127.0.0.1:3000:5000"]

volumes:
  postgres:
