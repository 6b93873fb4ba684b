#!/usr/bin/env bash
# Drives the real window with xdotool: switch modes, take the tour, measure, resize, reload, take
# screenshots, save a preset, quit.
#
#   tests/scripts/window.sh BATON
#
# It starts its own Xvfb, unless BATON_WINDOW_MODE gives options for the GPU on DISPLAY. Then it
# switches the back end too, and copies a screenshot to BATON_WINDOW_SHOT.
set -euo pipefail
baton=$(command -v "$1")
if [[ -z ${BATON_WINDOW_MODE:-} && -z ${BATON_OWN_DISPLAY:-} ]]; then
  BATON_OWN_DISPLAY=1 exec "$(dirname "$0")/with_display.sh" 1280x800 "$0" "$@"
fi
folder=$(mktemp -d)
cd "$folder"
export XDG_STATE_HOME=$folder/state
"$baton" new rings >/dev/null 2>&1
read -ra options <<<"${BATON_WINDOW_MODE:---route map}"
"$baton" "${options[@]}" -e bloom -e ./rings.cl -e tonemap -e dither --trace trace.json 2>log &
pid=$!
trap 'kill $pid 2>/dev/null || true; cat log; rm -rf "$folder"' EXIT

# expect COUNT PATTERN: waits until that many lines of the log match.
expect() {
  for _ in $(seq 900); do
    (($(grep -cE "$2" log) >= $1)) && return
    kill -0 $pid
    sleep 0.1
  done
  echo "never saw: $2"
  exit 1
}
shot() { sed -n 's/^baton: saved //p' log | sed -n "$1p"; }
size_of() { od -An -tu1 -j16 -N8 "$1" | awk '{print $3 * 256 + $4 "x" $7 * 256 + $8}'; }

expect 1 '/.*/.* on '
window=$(xdotool search --sync --name '^baton - .*/')
xdotool windowfocus --sync "$window" mousemove --window "$window" 700 400
modes=1
keys="r s b b"
[[ -n ${BATON_WINDOW_MODE:-} ]] && keys="b b b r s r r r r r"
for key in $keys; do
  xdotool key "$key"
  expect $((++modes)) '/.*/.* on '
done
[[ -z ${BATON_WINDOW_MODE:-} ]] || grep -q 'opencl/texture/' log
grep -q 'gl/none/barrier' log

xdotool key F2
expect 1 'tour 1/'
stops=$(sed -n 's|^baton: tour 1/\([0-9]*\):.*|\1|p' log)
((stops >= 8))
for stop in $(seq 2 "$stops"); do
  xdotool key Right
  expect 1 "tour $stop/"
done
xdotool key Right
expect 1 'the tour is over'
xdotool key m
expect 1 'measured [0-9]+ modes at [0-9x]+; the fastest is'

if command -v ffprobe >/dev/null; then
  xdotool key --delay 2000 F9 F9
  expect 1 'recorded [0-9]+ frames'
  [[ $(ffprobe -v error -show_entries stream=codec_name -of csv=p=0 screenshots/*.mp4) == h264 ]]
else
  echo "skipped recording: there is no FFmpeg"
fi

xdotool key t p f v shift+F12
expect 1 'saved .*png'
[[ -z ${BATON_WINDOW_SHOT:-} ]] || cp "$(shot 1)" "$BATON_WINDOW_SHOT"
xdotool windowsize --sync "$window" 701 403
sleep 0.5

# Editors save by renaming. A broken file shows its error, and the last good version runs on.
sed 's/@amount \* wave/@amuont * wave/' rings.cl >next && mv next rings.cl
expect 1 "rings.cl:[0-9]+:[0-9]+: error: '@amuont' is not bound"
sed 's/@amuont/0.5f * @amount/' rings.cl >next && mv next rings.cl
expect 1 reloaded

xdotool key space F12
expect 2 'saved .*png'
xdotool key ctrl+F12
expect 1 'saved .*exr'
xdotool key F11
sleep 1
xdotool key shift+F12
expect 3 'saved .*png'
xdotool key F11

if ldconfig -p | grep -F libgtk-3.so.0 >/dev/null; then
  xdotool windowfocus --sync "$window" key ctrl+s
  dialog=$(timeout 60 xdotool search --sync --onlyvisible --name 'Save a preset')
  xdotool windowfocus --sync "$dialog" sleep 1 type look
  xdotool sleep 0.5 key Return
  expect 1 'saved .*look.toml'
  grep -q rings.cl look.toml
else
  echo "skipped the file chooser: GTK 3 is not installed"
fi
xdotool windowfocus --sync "$window" key ctrl+q
wait $pid

for event in '"name":"tonemap.*"cat":"kernel","ph":"X"' '"name":"present"' '"cat":"copy"'; do
  grep -qE "$event" <(sed 's/"name":"[^"]*tonemap/"name":"tonemap/' trace.json)
done
[[ $(size_of "$(shot 4)") == $(xdotool getdisplaygeometry | tr ' ' x) ]]
[[ $(size_of "$(shot 1)") == 1280x720 && $(size_of "$(shot 2)") == 701x403 ]]
# The screenshot shows what its preset renders. Only the sparks differ, since they start afresh.
"$baton" render --preset "$(shot 2)" -o again.png
[[ $(size_of again.png) == 701x403 ]]
if command -v ffmpeg >/dev/null; then
  ffmpeg -i "$(shot 2)" -i again.png -lavfi psnr -f null - 2>&1 | grep -E 'average:(inf|2[1-9]|[3-9][0-9])'
else
  echo "skipped comparing the screenshot: there is no FFmpeg"
fi
