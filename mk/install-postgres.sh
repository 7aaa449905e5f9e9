#!/usr/bin/env bash
# Installs PostgreSQL's programs into a folder that Basalt searches.
set -euo pipefail

if [ -n "${BASALT_PG_BIN:-}" ]; then
  echo "BASALT_PG_BIN hides any other installation; correct it or unset it." >&2
  exit 1
fi

has() { command -v "$1" >/dev/null; }

with_apt() {
  "$@" apt-get update -qq || echo "Some package lists are stale; trying with those at hand." >&2
  "$@" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends postgresql
}

echo "Installing PostgreSQL." >&2
if has apt-get && [ "$(id -u)" = 0 ]; then
  with_apt
elif has brew; then
  brew install postgresql@18
elif has micromamba; then
  # Under root the server runs as another user, who cannot enter root's home.
  prefix=$HOME/.local/share/basalt-postgres
  [ "$(id -u)" != 0 ] || prefix=/opt/basalt-postgres
  micromamba create -y -p "$prefix" -c conda-forge postgresql
elif has apt-get && has sudo; then
  with_apt sudo
else
  echo "Found none of apt (with root or sudo), Homebrew and micromamba. Install PostgreSQL 14 or later and set BASALT_PG_BIN to its bin folder." >&2
  exit 1
fi
