#!/usr/bin/env bash
# tests/scripts/soak.sh BATON [SECONDS]: switches, resizes, reloads and screenshots in the window, under Xvfb.
# It prints memory and open files as it goes, then the CPU time used while paused. It fails if the
# second half needed 5% more memory, or more files, than the first. Not run by ctest.
set -euo pipefail
baton=$(realpath "$1")
[[ -n ${BATON_OWN_DISPLAY:-} ]] || BATON_OWN_DISPLAY=1 exec "$(dirname "$0")/with_display.sh" 1280x1024 "$0" "$@"
folder=$(mktemp -d)
cd "$folder"
"$baton" new rings >/dev/null 2>&1
"$baton" --size 640x360 rings.cl 2>log &
pid=$!
trap 'kill $pid 2>/dev/null || true; rm -rf "$folder"' EXIT
window=$(xdotool search --sync --name '^baton - ')
xdotool windowfocus --sync "$window"
memory=(0 0)
files=(0 0)
for ((round = 0; SECONDS < ${2:-600}; ++round)); do
  xdotool key r s windowsize "$window" $((500 + round % 7 * 20)) $((300 + round % 5 * 15)) key F12
  sed -i -E "s/wave = 0\.[0-9]f/wave = 0.$((3 + round % 3))f/" rings.cl
  sleep 3
  half=$((2 * SECONDS > ${2:-600}))
  now=$(awk '/VmRSS/ {print int($2 / 1024)}' /proc/$pid/status)
  open=$(find /proc/$pid/fd | wc -l)
  # The first compiles need more than anything later, and would hide growth.
  ((10 * SECONDS < ${2:-600})) || memory[half]=$((now > memory[half] ? now : memory[half]))
  files[half]=$((open > files[half] ? open : files[half]))
  ((round % 20)) || echo "$SECONDS s: $now MB, $open files"
done
echo "the most in each half: ${memory[*]} MB, ${files[*]} files"
xdotool key space
sleep 8
ticks() { awk '{print $14 + $15}' /proc/$pid/stat; }
before=$(ticks)
sleep 5
echo "paused: $(($(ticks) - before)) ticks of CPU in 5 s"
echo "$(grep -c ' on ' log) switches, $(grep -c reloaded log) reloads, $(grep -c saved log) screenshots"
xdotool key ctrl+q
wait $pid
((100 * memory[1] <= 105 * memory[0] && files[1] <= files[0] + 2))
