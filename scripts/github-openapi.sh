#!/usr/bin/env bash
# Prints the path of GitHub's OpenAPI description, and fetches it once. Its package unpacks to 400 MB,
# so only this file is kept.
set -euo pipefail

version=24.0.0
file=${TOOLSHAPE_CACHE:?}/github-openapi-$version.json

if [ ! -f "$file" ]; then
  folder=$(mktemp -d)
  trap 'rm -rf "$folder"' EXIT
  tarball=$(cd "$folder" && npm pack --silent --ignore-scripts "@octokit/openapi@$version")
  tar -xzf "$folder/$tarball" -C "$folder" package/generated/api.github.com.json
  mkdir -p "$TOOLSHAPE_CACHE"
  mv "$folder/package/generated/api.github.com.json" "$file"
fi
echo "$file"
