#!/usr/bin/env bash
# Drives the real window with xdotool: switch modes, resize, reload, take screenshots, quit.
#
#   tests/window.sh BATON
#
# It starts its own Xvfb, unless BATON_WINDOW_MODE gives options for the GPU on DISPLAY. Then it
# switches the back end too, and copies a screenshot to BATON_WINDOW_SHOT.
set -euo pipefail
baton=$(command -v "$1")
if [[ -z ${BATON_WINDOW_MODE:-} && -z ${BATON_OWN_DISPLAY:-} ]]; then
  BATON_OWN_DISPLAY=1 exec xvfb-run -a -s "-screen 0 1280x800x24" "$0" "$@"
fi
folder=$(mktemp -d)
cd "$folder"
"$baton" new rings >/dev/null 2>&1
read -ra options <<<"${BATON_WINDOW_MODE:---route map}"
"$baton" "${options[@]}" -e bloom -e ./rings.cl -e tonemap -e dither 2>log &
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
window=$(xdotool search --sync --name '^baton - ')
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

xdotool key shift+F12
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
xdotool key ctrl+q
wait $pid

[[ $(size_of "$(shot 1)") == 1280x720 && $(size_of "$(shot 2)") == 701x403 ]]
# A black frame would compress to almost nothing.
(($(stat -c %s "$(shot 2)") > 100000))
"$baton" render --preset "$(shot 2)" -o again.png
[[ $(size_of again.png) == 701x403 ]]
