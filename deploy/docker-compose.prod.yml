# Basalt alone, on a PostgreSQL of your own. Settings come from the shell or from .env.
#   docker compose -f deploy/docker-compose.prod.yml up -d --build
name: basalt

services:
  basalt:
    extends: {file: docker/basalt.yml, service: basalt}
    environment:
      DB_HOST: ${DB_HOST:?set DB_HOST to your PostgreSQL server}
      DB_SSLMODE: ${DB_SSLMODE:-require}
