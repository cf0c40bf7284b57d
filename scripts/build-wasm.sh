#!/usr/bin/env bash
# Usage: build-wasm.sh quick, or build-wasm.sh release SOURCE...
# Builds the wasm modules and their glue into npm/wasm.
set -euo pipefail

out=npm/wasm

# Usage: build PROFILE [CARGO_FLAG...]. WRAPPER, if set, is what runs each command.
build() {
  # Cargo links the three side by side. wasm-pack must be given one at a time, since it takes
  # whichever module cargo names last.
  ${WRAPPER:-} cargo build --lib --target wasm32-unknown-unknown "$@" \
    --package={toolshape-wasm,toolshape-wasm-generators,toolshape-wasm-openapi}
  # wasm-pack would download tools of its own. It gets those that setup.sh and npm installed.
  local flags=("$1" --target web --mode no-install --no-opt --no-pack --out-dir "$PWD/$out")
  for module in wasm:toolshape wasm/generators:generators wasm/openapi:openapi; do
    ${WRAPPER:-} wasm-pack --log-level warn build "${module%:*}" --out-name "${module#*:}" \
      "${flags[@]}" -- "${@:2}"
  done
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
  build "--profile=$1"
  exit
fi

# Cargo goes by modification times, so it would optimise again for minutes in each clone, as in the
# one that npm makes to install a git URL. The last build is kept under the hash of its sources.
store=${CARGO_TARGET_DIR:-target}/optimised-wasm
kept=$store/$(fingerprint "${@:2}")
if [ -d "$kept" ]; then
  cp -R "$kept" $out
else
  # The core is built for the least size, except for its hot paths. Small functions are still inlined.
  core=--config=profile.release.package.toolshape
  WRAPPER=scripts/optimised.sh build --release \
    "$core.opt-level='z'" "$core.rustflags=['-Cllvm-args=-inline-threshold=35','--cfg=hot_paths']"
  printf '%s\n' "$out"/*.wasm | xargs -P 3 -I {} scripts/shrink-wasm.sh {} {}
  rm -rf "$store"
  mkdir -p "$store"
  cp -R $out "$kept.partial"
  mv "$kept.partial" "$kept"
fi
