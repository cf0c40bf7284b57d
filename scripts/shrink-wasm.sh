#!/usr/bin/env bash
# Usage: shrink-wasm.sh IN OUT
# Runs the passes of wasm-opt that make a module smaller after gzip. The last one does the most: it
# puts the copies of each generic function side by side, where gzip finds their likeness. `-O2` and
# `-Oz` make those copies differ, and so give a larger download.
set -euo pipefail

wasm-opt "$1" -o "$2" --strip-debug --optimize-stack-ir \
  --duplicate-function-elimination --remove-unused-module-elements --memory-packing \
  --remove-unused-names --remove-unused-brs --vacuum --reorder-locals \
  --reorder-functions-by-name
