#!/usr/bin/env bash
# Usage: optimised.sh COMMAND... Runs a cargo build with the settings of the optimised wasm builds.
set -euo pipefail

trimmed=$(scripts/trim/crates.mjs)
# The variable lets a stable compiler take the unstable settings.
RUSTC_BOOTSTRAP=1 exec "$@" --config "$PWD/.cargo/optimised.toml" --config "$trimmed"
