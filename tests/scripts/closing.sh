#!/usr/bin/env bash
# tests/scripts/closing.sh BATON: however the window ends, its recording plays and its unsaved edits are offered again.
set -euo pipefail
baton=$(realpath "$(command -v "$1")")
[[ -n ${BATON_OWN_DISPLAY:-} ]] || BATON_OWN_DISPLAY=1 exec "$(dirname "$0")/with_display.sh" 640x400 "$0" "$@"
folder=$(mktemp -d)
cd "$folder"
export XDG_STATE_HOME=$folder/state
pid=
trap 'kill $pid 2>/dev/null || true; cat log; rm -rf "$folder"' EXIT

# await COMMAND...: repeats it until it succeeds.
await() {
  for _ in $(seq 600); do
    "$@" && return
    sleep 0.1
  done
  echo "never true: $*"
  exit 1
}
# start [COMMAND...]: opens the window, through that command.
start() {
  rm -rf screenshots
  : >log
  "$@" "$baton" --backend gl --scene grid --grid 16x16 --size 320x200 -e grain 2>log &
  pid=$!
  await grep -q '/.*/.* on ' log
  xdotool windowfocus --sync "$(xdotool search --sync --name '^baton - .*/')"
}
frames() { ffprobe -v quiet -count_frames -show_entries stream=nb_read_frames -of csv=p=0 screenshots/*.mp4; }
has_frames() { [[ $(frames) =~ ^[1-9][0-9] ]]; }

for signal in INT TERM HUP KILL; do
  start
  xdotool key F9
  await has_frames
  kill -$signal $pid
  wait $pid || true
  has_frames
  [[ $signal == KILL ]] || grep -q "recorded $(frames) frames" log
done

# A limit on the size of files stands in for a full disk.
start bash -c 'trap "" XFSZ; ulimit -f 300; exec "$@"' limited
xdotool key F9
await grep -q 'the recording has ended' log
[[ $(frames) =~ ^[1-9] ]]
xdotool key ctrl+q
wait $pid
[[ ! -e state/baton/recovery ]]

# Restored edits are unsaved, so each window leaves them to the next.
mkdir -p state/baton/recovery
printf 'version = 2\nscene = "grid"\n[[effects]]\nname = "vignette"\nvalues.amount = 0.625\n' >state/baton/recovery/old.toml
for signal in TERM KILL; do
  start
  offered=$(sed -n 's/.*Ctrl+R restores //p' log)
  grep -q 0.625 "$offered"
  xdotool key ctrl+r
  await test ! -e "$offered"
  await grep -rq 0.625 state
  kill -$signal $pid
  wait $pid || true
done
grep -rq 0.625 state
