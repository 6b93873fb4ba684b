#!/usr/bin/env bash
# tests/scripts/wayland.sh BATON: the window under weston with no X, on a 100% and a 200% display.
# weston itself runs on an Xvfb: its headless back end has no seat, and GLFW 3.4 crashes without one.
# It copies its screenshots to BATON_WAYLAND_SHOTS, if that is set.
set -euo pipefail
baton=$(realpath "$1")
command -v weston >/dev/null || { echo "skipped: weston is not installed"; exit 77; }
pkg-config --atleast-version 3.4 glfw3 || { echo "skipped: before 3.4, GLFW is built for X11 alone"; exit 77; }
[[ -n ${BATON_OWN_DISPLAY:-} ]] || BATON_OWN_DISPLAY=1 exec "$(dirname "$0")/with_display.sh" 2560x1440 "$0" "$@"
folder=$(mktemp -d)
started=()
trap 'kill "${started[@]}" 2>/dev/null || true; rm -rf "$folder"' EXIT
cd "$folder"
server=$DISPLAY
unset DISPLAY
export XDG_RUNTIME_DIR=$folder
ffmpeg -v error -f lavfi -i color=0xff00ff:s=1280x720,format=rgb24 -frames:v 1 magenta.png

# The picture is fitted beside the panel, so its left edge says how wide the panel is.
picture_start() {
  ffmpeg -v error -i "$1" -vf 'crop=iw:1:0:ih/2' -f rawvideo -pix_fmt rgb24 - | od -An -v -tu1 -w3 |
    awk '$1 > 250 && $2 < 5 && $3 > 250 && !found {found = NR} END {print found + 0}'
}

for scale in 1 2; do
  export WAYLAND_DISPLAY=display$scale
  DISPLAY=$server weston --backend=x11 --renderer=pixman --shell=kiosk --debug --no-config --socket="$WAYLAND_DISPLAY" \
    --width=1280 --height=720 --scale=$scale >weston.log 2>&1 &
  started=($!)
  for _ in $(seq 100); do [[ -S $WAYLAND_DISPLAY ]] || sleep 0.1; done
  if "$baton" --context glx 2>said; then exit 1; fi
  grep 'GLX needs an X display' said
  "$baton" magenta.png 2>log &
  started+=($!)
  edge[scale]=0
  for _ in $(seq 60); do
    sleep 1
    weston-screenshooter && mv wayland-screenshot*.png "$scale.png"
    previous=${edge[scale]}
    edge[scale]=$(picture_start "$scale.png")
    ((previous == 0 || previous != edge[scale])) || break
  done
  cat log
  [[ -z ${BATON_WAYLAND_SHOTS:-} ]] || cp "$scale.png" "$BATON_WAYLAND_SHOTS"
  kill "${started[@]}"
done
echo "the picture starts at pixel ${edge[1]} at 100%, and at ${edge[2]} at 200%"
((edge[1] > 200 && 100 * edge[2] > 195 * edge[1] && 100 * edge[2] < 205 * edge[1]))
