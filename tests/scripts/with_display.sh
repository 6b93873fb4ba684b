#!/usr/bin/env bash
# tests/scripts/with_display.sh WIDTHxHEIGHT COMMAND...: runs the command on an X server of its own, and gives its status.
#
# Tests run side by side, so the server picks its own number, which `xvfb-run -a` only guesses. It does not reset when its
# last client leaves, since it would drop a client that connects meanwhile.
set -euo pipefail
exec {ready}< <(exec Xvfb -displayfd 1 -screen 0 "$1x24" -noreset -nolisten tcp 2>/dev/null </dev/null)
server=$!
trap 'kill $server 2>/dev/null || true' EXIT
read -r -u "$ready" number || { echo "Xvfb did not start" >&2; exit 1; }
DISPLAY=:$number "${@:2}" {ready}<&-
