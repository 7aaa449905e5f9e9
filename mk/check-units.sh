#!/usr/bin/env bash
# Usage: mk/check-units.sh FOLDER PACKAGE TEST-BINARY
# Boots Debian in a container without a network, and runs the test of the systemd units in it.
# FOLDER keeps the system between runs; the container's changes to it are dropped.
set -euo pipefail
root=$1
package=$(realpath "$2")
test=$(realpath "$3")

if [ ! -x "$root/usr/bin/psql" ]; then
  debootstrap --variant=minbase --include=systemd-sysv,dbus,ca-certificates,passwd bookworm "$root"
  mkdir -p "$root/etc/postgresql-common"
  echo 'create_main_cluster = false' >"$root/etc/postgresql-common/createcluster.conf"
  systemd-nspawn -q -D "$root" --register=no --keep-unit --console=pipe -E DEBIAN_FRONTEND=noninteractive \
    apt-get install -qy --no-install-recommends -o Dpkg::Options::=--force-confold postgresql
fi

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
cp -a "$root" "$stage/root"
cp "$package" "$stage/root/basalt.deb"
cp "$test" "$stage/root/units.test"
cat >"$stage/root/etc/systemd/system/check.service" <<UNIT
[Unit]
Requires=multi-user.target
After=multi-user.target
SuccessAction=exit
FailureAction=exit

[Service]
Type=oneshot
Environment=BASALT_UNITS_PACKAGE=/basalt.deb
ExecStart=/units.test -test.run TestUnits -test.v -test.timeout 5m
StandardOutput=file:/check.log
UNIT
status=0
systemd-nspawn -q -D "$stage/root" --register=no --keep-unit --private-network --console=passive --boot systemd.unit=check.service systemd.show_status=no || status=$?
cat "$stage/root/check.log"
exit $status
