#!/usr/bin/env bash
# Prints the path of a Chromium for the browser tests, and installs one if the machine has none.
# CHROMIUM names one of your choice.
set -euo pipefail

find_chromium() {
  local name
  for name in chromium chromium-browser google-chrome google-chrome-stable \
    "/Applications/Chromium.app/Contents/MacOS/Chromium" \
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"; do
    command -v "$name" && return
  done
  return 1
}

fail() {
  echo "$1" >&2
  exit 1
}

if [ -n "${CHROMIUM:-}" ]; then
  command -v "$CHROMIUM" || fail "CHROMIUM is $CHROMIUM, which is not a program."
elif find_chromium; then
  :
elif command -v apt-get >/dev/null && [ "$(id -u)" = 0 ]; then
  echo "Installing Chromium" >&2
  export DEBIAN_FRONTEND=noninteractive
  apt-get -qq update >&2
  apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends chromium >/dev/null
  find_chromium
else
  fail "The browser tests need Chromium or Chrome. Install one, or set CHROMIUM to its path."
fi
