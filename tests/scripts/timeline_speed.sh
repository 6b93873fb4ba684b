#!/usr/bin/env bash
# What the window's timeline adds to a frame. baton must be on PATH, and DISPLAY set to a GPU's.
# The timeline is hidden and shown by turns, a second each, and the trace gives each frame's length.
set -euo pipefail
folder=$(mktemp -d)
baton --preset cinema --trace "$folder/trace.json" 2>"$folder/log" &
pid=$!
trap 'kill $pid 2>/dev/null || true; rm -rf "$folder"' EXIT
window=$(timeout 120 xdotool search --sync --name '^baton - .*/')
xdotool windowfocus --sync "$window" key v sleep 2
for _ in $(seq 8); do xdotool key t sleep 1; done
xdotool key ctrl+q
wait $pid
if grep limit "$folder/log"; then exit 1; fi
python3 - "$folder/trace.json" <<'END'
import json, statistics, sys

events = json.load(open(sys.argv[1]))["traceEvents"]
swaps = sorted(event["ts"] / 1000 for event in events if event["name"] == "swap")
lengths = {"shown": [], "hidden": []}
for start, end in zip(swaps, swaps[1:]):
    turn, within = divmod(swaps[-1] - start, 1015)
    if turn < 8 and 200 < within < 800:
        lengths["hidden" if turn % 2 else "shown"].append(end - start)
for state, each in lengths.items():
    print(f"{state}: {statistics.median(each):.3f} ms a frame, the median of {len(each)}")
END
