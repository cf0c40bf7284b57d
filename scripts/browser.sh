#!/usr/bin/env bash
# Usage: browser.sh chromium|firefox
# Prints the path of that browser for the tests, and installs it if the machine has none.
# CHROMIUM or FIREFOX names one of your choice.
set -euo pipefail

fail() {
  echo "$1" >&2
  exit 1
}

case ${1:-} in
  chromium)
    # The headless shell runs the tests in half the time that the whole browser takes.
    title="Chromium or Chrome" variable=CHROMIUM package=chromium-headless-shell
    programs=(chromium-headless-shell chromium chromium-browser google-chrome google-chrome-stable
      "/Applications/Chromium.app/Contents/MacOS/Chromium"
      "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome")
    ;;
  firefox)
    title=Firefox variable=FIREFOX package=firefox-esr
    programs=(firefox-esr firefox "/Applications/Firefox.app/Contents/MacOS/firefox")
    ;;
  *) fail "Usage: browser.sh chromium|firefox" ;;
esac

find_browser() {
  local name
  for name in "${programs[@]}"; do
    command -v "$name" && return
  done
  return 1
}

if [ -n "${!variable:-}" ]; then
  command -v "${!variable}" || fail "$variable is ${!variable}, which is not a program."
elif find_browser; then
  :
elif command -v apt-get >/dev/null && [ "$(id -u)" = 0 ]; then
  echo "Installing $package" >&2
  export DEBIAN_FRONTEND=noninteractive
  apt-get -qq update >&2
  apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends "$package" >/dev/null
  find_browser
else
  fail "The browser tests need $title. Install it, or set $variable to its path."
fi
