#!/usr/bin/env bash
# Usage: build-wasm.sh quick, or build-wasm.sh release SOURCE...
# Builds the wasm modules and their glue into npm/wasm.
set -euo pipefail

out=npm/wasm

build() {
  # wasm-pack would download tools of its own. It gets those that setup.sh and npm installed.
  local flags=(--target web --mode no-install --no-opt --no-pack --out-dir "$PWD/$out" "$@")
  wasm-pack --log-level warn build wasm/generators --out-name generators "${flags[@]}"
  wasm-pack --log-level warn build wasm/openapi --out-name openapi "${flags[@]}"
  wasm-pack --log-level warn build wasm --out-name toolshape "${flags[@]}"
  # This one ignores everything, which would make npm leave the module out of the package.
  rm -f $out/.gitignore
}

# Usage: fingerprint SOURCE...
fingerprint() {
  local sources
  sources=$(printf '%s\n' "$@" | LC_ALL=C sort)
  {
    echo "$sources" "${RUSTFLAGS:-}"
    env | sed -n '/^CARGO_PROFILE_RELEASE_/p' | sort
    git hash-object --no-filters --stdin-paths <<<"$sources"
    rustc --version
    wasm-opt --version
  } | git hash-object --stdin
}

rm -rf $out
if [ "$1" != release ]; then
  build --profile "$1"
  exit
fi

# Cargo goes by modification times, so it would optimise again for minutes in each clone, as in the
# one that npm makes to install a git URL. The last build is kept under the hash of its sources.
store=${CARGO_TARGET_DIR:-target}/optimised-wasm
kept=$store/$(fingerprint "${@:2}")
if [ -d "$kept" ]; then
  cp -R "$kept" $out
else
  trimmed=$(scripts/trim-crates.sh)
  build --release -- --config "$trimmed"
  for module in "$out"/*.wasm; do
    scripts/shrink-wasm.sh "$module" "$module"
  done
  rm -rf "$store"
  mkdir -p "$store"
  cp -R $out "$kept.partial"
  mv "$kept.partial" "$kept"
fi
