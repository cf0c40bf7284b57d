#!/usr/bin/env bash
# Usage: build-wasm.sh quick, or build-wasm.sh release SOURCE...
# Builds the two wasm modules and their glue into npm/wasm.
set -euo pipefail

out=npm/wasm

build() {
  # wasm-pack would download tools of its own. It gets those that setup.sh and npm installed.
  local flags=(--target web --mode no-install --no-opt --no-pack --out-dir "$PWD/$out" "$@")
  wasm-pack --log-level warn build wasm/generators --out-name generators "${flags[@]}"
  wasm-pack --log-level warn build wasm --out-name toolshape "${flags[@]}"
  # This one ignores everything, which would make npm leave the module out of the package.
  rm -f $out/.gitignore
}

# `jsonschema` checks each root against a metaschema, and its switch for that is private. Our root is
# always the same `$ref`, yet the check links every keyword a second time, and takes half of a first
# call. So the optimised build uses a copy of the crate with the check off. Prints the copy's path.
jsonschema_without_root_check() {
  local source copy
  source=$(cargo metadata --format-version 1 --filter-platform wasm32-unknown-unknown |
    grep -o '"manifest_path":"[^"]*/jsonschema-[0-9][^/]*/' | cut -d'"' -f4)
  copy=${CARGO_TARGET_DIR:-target}/patched/$(basename "${source:?}")
  if [ ! -d "$copy" ]; then
    rm -rf "$copy.partial" && mkdir -p "$(dirname "$copy")" && cp -R "$source" "$copy.partial"
    sed 's/if config.validate_schema {/if false {/' "$source/src/compiler.rs" >"$copy.partial/src/compiler.rs"
    mv "$copy.partial" "$copy"
  fi
  (cd "$copy" && pwd)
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
  patched=$(jsonschema_without_root_check)
  build --release -- --config "paths=['$patched']"
  for module in "$out"/*.wasm; do
    scripts/shrink-wasm.sh "$module" "$module"
  done
  rm -rf "$store"
  mkdir -p "$store"
  cp -R $out "$kept.partial"
  mv "$kept.partial" "$kept"
fi
