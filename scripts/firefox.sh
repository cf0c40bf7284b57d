#!/usr/bin/env bash
# Prints the path of a Firefox for the browser tests, and installs one if the machine has none.
# FIREFOX names one of your choice.
set -euo pipefail

find_firefox() {
  local name
  for name in firefox-esr firefox "/Applications/Firefox.app/Contents/MacOS/firefox"; do
    command -v "$name" && return
  done
  return 1
}

fail() {
  echo "$1" >&2
  exit 1
}

if [ -n "${FIREFOX:-}" ]; then
  command -v "$FIREFOX" || fail "FIREFOX is $FIREFOX, which is not a program."
elif find_firefox; then
  :
elif command -v apt-get >/dev/null && [ "$(id -u)" = 0 ]; then
  echo "Installing Firefox" >&2
  export DEBIAN_FRONTEND=noninteractive
  apt-get -qq update >&2
  apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends firefox-esr >/dev/null
  find_firefox
else
  fail "The playground's tests need Firefox. Install it, or set FIREFOX to its path."
fi
