#!/usr/bin/env bash
# Makes copies of three crates without parts that toolshape never uses, and prints the value for
# `cargo --config` that builds with them. Only the optimised wasm builds do.
# Cargo cannot turn off a feature that another crate asks for, nor drop a method from a vtable.
set -euo pipefail

metadata=$(cargo metadata --format-version 1 --filter-platform wasm32-unknown-unknown)
copies=${CARGO_TARGET_DIR:-target}/trimmed-$(git hash-object "$0" | cut -c1-8)

# Usage: trim CRATE SED_SCRIPT... Prints the copy's path.
trim() {
  local source copy edit before
  source=$(grep -o "\"manifest_path\":\"[^\"]*/$1-[0-9][^/]*/" <<<"$metadata" | cut -d'"' -f4)
  copy=$copies/$(basename "${source:?}")
  if [ ! -d "$copy" ]; then
    rm -rf "$copy.partial" && mkdir -p "$copies" && cp -R "$source" "$copy.partial"
    for edit in "${@:2}"; do
      before=$(checksum "$copy.partial")
      find "$copy.partial/src" -name '*.rs' -exec sed -E -i.old "$edit" {} +
      [ "$(checksum "$copy.partial")" != "$before" ] || { echo "$1 has nothing for: $edit" >&2; return 1; }
    done
    # Cargo shows the warnings of a crate that it has by path.
    printf '\n[lints.rust.warnings]\nlevel = "allow"\n' >>"$copy.partial/Cargo.toml"
    mv "$copy.partial" "$copy"
  fi
  (cd "$copy" && pwd)
}

checksum() {
  find "$1/src" -name '*.rs' -exec cat {} + | cksum
}

# The first edit stops the check of each root against a metaschema. Our root is always the same
# `$ref`, yet the check takes half of a first call. The others empty `evaluate`, the report of
# annotations, which neither a verdict nor an error goes through.
jsonschema=$(trim jsonschema \
  's/if config.validate_schema \{/if false {/' \
  's/\) -> EvaluationResult \{$/& if true { unreachable!() }/' \
  '/children: &mut ChildList,$/{n;s/\) -> bool \{$/& if true { unreachable!() }/;}')
# Searches for literals pay on long texts, and a call's strings are short.
automata=$(trim regex-automata 's/feature = "perf-(inline|literal-[a-z]+)"/any()/g')
# JSON Schema's patterns cannot name a character's age or its class for breaking text.
syntax=$(trim regex-syntax 's/feature = "unicode-(age|segment)"/any()/g')

echo "paths=['$jsonschema','$automata','$syntax']"
