#!/usr/bin/env bash
# Installs the build tools that this machine lacks into the user's cache, without sudo.
# The Makefile runs it, and puts the cache's folders first on PATH.
# `setup.sh node VERSION` instead prints the path of a Node with that major version, for tests.
set -euo pipefail

cache=${TOOLSHAPE_CACHE:?run this through make}
bindgen_version=${BINDGEN_VERSION:?run this through make}
# wasmtime asks for a newer Rust than the crate does.
least_rust=$(sed -n 's/^rust-version = "1\.\(.*\)"/\1/p' host-tests/Cargo.toml)
rust_version=1.96.0
node_version=24.16.0
wasm_pack_version=0.14.0
target=wasm32-unknown-unknown

has() { command -v "$1" >/dev/null; }

# Usage: from_conda FOLDER PACKAGE...
from_conda() {
  micromamba create --quiet --yes --prefix "$cache/$1" --channel conda-forge "${@:2}"
}

# The optimised builds compile the standard library, and so need its source.
has_rust() {
  has cargo &&
    [ -d "$(rustc --print sysroot)/lib/rustlib/src" ] &&
    [ -d "$(rustc --print target-libdir --target $target 2>/dev/null)" ] &&
    [ "$(rustc --version | cut -d. -f2)" -ge "$least_rust" ]
}

install_rust() {
  if has micromamba; then
    from_conda rust "rust=$rust_version" "rust-std-$target=$rust_version" "rust-src=$rust_version"
  elif has rustup; then
    # A toolchain of its own, so that the user's default stays as it is.
    RUSTUP_HOME=$cache/rustup rustup toolchain install $rust_version --no-self-update \
      --profile minimal --component clippy,rustfmt,rust-src --target $target
    ln -sfn "$cache"/rustup/toolchains/$rust_version-* "$cache/rust"
  else
    echo "Rust is needed. Install rustup (https://rustup.rs) or micromamba, then try again." >&2
    exit 1
  fi
}

# 22.12 or later, as the bundlers ask.
has_node() {
  has npm && node --eval '
    const [major, minor] = process.versions.node.split(".");
    process.exit(major * 100 + Number(minor) >= 2212 ? 0 : 1)'
}

# Usage: install_node [VERSION FOLDER]
install_node() {
  local version=${1:-$node_version} folder=${2:-node}
  if has micromamba; then
    from_conda "$folder" "nodejs=${version%%.*}"
  else
    local platform
    platform=$(uname -sm | tr 'A-Z ' 'a-z-' | sed 's/x86_64/x64/; s/aarch64/arm64/')
    mkdir -p "$cache/$folder"
    curl --fail --location "https://nodejs.org/dist/v$version/node-v$version-$platform.tar.gz" |
      tar -xz --strip-components 1 -C "$cache/$folder"
  fi
}

# Usage: find_node MAJOR
find_node() {
  local node
  while read -r node; do
    [[ $("$node" --version) == "v$1."* ]] && echo "$node" && return
  done < <(PATH=$cache/node-$1/bin:$PATH type -ap node)
  return 1
}

# Older releases cannot build with a custom cargo profile.
has_wasm_pack() {
  has wasm-pack && [[ $(wasm-pack build --help) == *"--profile "* ]]
}

install_wasm_pack() {
  if has micromamba; then
    from_conda wasm-pack wasm-pack
  else
    cargo install --debug wasm-pack --version $wasm_pack_version --root "$cache/wasm-pack"
  fi
}

# The command must be the very version of the crate in Cargo.lock.
has_wasm_bindgen() {
  has wasm-bindgen && [ "$(wasm-bindgen --version | cut -d' ' -f2)" = "$bindgen_version" ]
}

# The crate also has a test runner, whose web server and TLS client take most of the time to build.
# So the command's own source file is built without them, if cargo unpacks it where it does today.
install_wasm_bindgen() (
  crate=wasm-bindgen-cli@$bindgen_version
  flags=(--debug --bin wasm-bindgen --root "$cache/wasm-bindgen-$bindgen_version")
  export CARGO_PROFILE_DEV_DEBUG=false
  project=$(mktemp -d)
  trap 'rm -rf "$project"' EXIT
  mkdir "$project/src"
  echo 'mod cli; fn main() -> anyhow::Result<()> { cli::run_cli_with_args(std::env::args_os()) }' \
    >"$project/src/main.rs"
  cat >"$project/Cargo.toml" <<EOF
package = { name = "wasm-bindgen", version = "$bindgen_version", edition = "2024" }
[workspace]
[dependencies]
anyhow = "1"
clap = { version = "4", features = ["derive"] }
wasm-bindgen-cli-support = "=$bindgen_version"
EOF
  cargo info --quiet "$crate" >/dev/null &&
    cp "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/"${crate/@/-}/src/wasm_bindgen.rs" "$project/src/cli.rs" &&
    cargo install --path "$project" "${flags[@]}" ||
    cargo install "$crate" "${flags[@]}"
)

if [ "${1:-}" = node ]; then
  major=${2%%.*}
  find_node "$major" || { install_node "$2" "node-$major" >&2 && find_node "$major"; }
  exit
fi

for tool in rust node wasm_pack wasm_bindgen; do
  "has_$tool" && continue
  echo "Installing ${tool/_/-} into $cache" >&2
  "install_$tool"
  hash -r
  "has_$tool" || { echo "${tool/_/-} still does not work. Delete $cache and try again." >&2; exit 1; }
done
