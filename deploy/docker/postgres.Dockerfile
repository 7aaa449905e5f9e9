# PostgreSQL with pg_cron. Version 16 opens a volume that lava-indexer's compose file made.
FROM postgres:16
RUN apt-get update \
    && apt-get install -y --no-install-recommends "postgresql-$PG_MAJOR-cron" \
    && rm -rf /var/lib/apt/lists/*
