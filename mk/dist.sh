#!/usr/bin/env bash
# Usage: mk/dist.sh VERSION OS/ARCH...
# Builds an archive for each platform, a .deb for each Linux one, and their checksums, in dist/.
set -euo pipefail
umask 022
version=$1
shift

# A Debian version starts with a digit, and sorts a release after its candidates only with a tilde.
number=${version#v}
[[ $number =~ ^[0-9]+\. ]] || number=0.0.0+git.$number
deb_version=${number/-rc/\~rc}
deb_version=${deb_version//-/+}

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
rm -rf dist
mkdir dist

archive() { # folder
  cp -R README.md docs config.example.yml deploy/completions deploy/systemd "$stage/$1"
  tar -C "$stage" --owner=0 --group=0 --numeric-owner -czf "dist/$1.tar.gz" "$1"
}

deb() { # binary arch
  local root=$stage/deb-$2
  install -D "$1" "$root/usr/bin/basalt"
  install -D -m 644 config.example.yml "$root/etc/basalt/config.yml"
  install -D -m 644 -t "$root/lib/systemd/system" deploy/systemd/*.service
  install -D -m 644 deploy/completions/basalt.bash "$root/usr/share/bash-completion/completions/basalt"
  install -D -m 644 deploy/completions/_basalt "$root/usr/share/zsh/vendor-completions/_basalt"
  install -D -m 644 deploy/completions/basalt.fish "$root/usr/share/fish/vendor_completions.d/basalt.fish"
  install -d "$root/etc/basalt/aggregates" "$root/etc/basalt/instances" "$root/usr/share/doc/basalt" "$root/DEBIAN"
  cp -R README.md docs config.example.yml "$root/usr/share/doc/basalt"
  install deploy/debian/postinst deploy/debian/prerm "$root/DEBIAN"
  install -m 644 deploy/debian/conffiles "$root/DEBIAN"
  sed "s/@VERSION@/$deb_version/; s/@ARCH@/$2/; s/@SIZE@/$(du -sk "$root" | cut -f1)/" deploy/debian/control >"$root/DEBIAN/control"
  dpkg-deb --root-owner-group -Zgzip --build "$root" "dist/basalt_${number}_$2.deb" >/dev/null
}

for platform; do
  os=${platform%/*} arch=${platform#*/}
  name=basalt_${number}_${os}_$arch
  echo "Building $name" >&2
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -ldflags "-s -w -X main.version=$version" -o "$stage/$name/basalt" ./cmd/basalt
  archive "$name"
  [ "$os" != linux ] || deb "$stage/$name/basalt" "$arch"
done
(cd dist && sha256sum -- * >"$stage/sums" && mv "$stage/sums" SHA256SUMS)
ls -l dist
