#!/usr/bin/env bash
# Usage: build-wasm.sh quick|release. Builds the wasm module and its glue into npm/wasm.
set -euo pipefail

out=npm/wasm
module=$out/toolshape_bg.wasm
if [ "$1" = release ]; then profile=(--release); else profile=(--profile "$1"); fi

rm -rf $out
# wasm-pack would download tools of its own. It gets those that setup.sh and npm installed.
wasm-pack --log-level warn build wasm "${profile[@]}" --target web --mode no-install \
  --no-opt --no-pack --out-dir ../$out --out-name toolshape
# This one ignores everything, which would make npm leave the module out of the package.
rm -f $out/.gitignore

if [ "$1" = release ]; then
  wasm-opt -O2 --strip-debug $module -o $module
fi
