#!/usr/bin/env bash
# Usage: shrink-wasm.sh IN OUT
# Makes a module smaller after gzip, mostly by putting alike functions side by side. `-O2` and `-Oz`
# make the copies of a generic function differ, and so give a larger download.
set -euo pipefail

# Alignments are only hints, and gzip pays for each that differs.
wasm-opt "$1" -o "$2" --strip-debug --optimize-stack-ir --optimize-instructions --dealign \
  --duplicate-function-elimination --remove-unused-module-elements --memory-packing \
  --remove-unused-names --remove-unused-brs --vacuum --reorder-locals
node "$(dirname "$0")/name-by-likeness.mjs" "$2"
wasm-opt "$2" -o "$2" --reorder-functions-by-name --strip-debug --optimize-stack-ir
