#!/usr/bin/env bash
# tests/scripts/cpu_speed.sh BATON [FRAMES]: the figures for a machine with no GPU, beside llvmpipe and ffmpeg.
# It needs GNU time. It reports and does not judge.
set -euo pipefail
baton=${1:?usage: tests/scripts/cpu_speed.sh BATON [FRAMES]}
frames=${2:-120}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
measure() { env time -f "$1: %e s, %M KiB" "${@:2}" 2>&1 | tail -n 1; }

for round in 1 2 3; do
  "$baton" bench --only kernels --backend opencl | sed -n '/^exposure grade/,/^$/p'
  for caches in cold warm; do
    XDG_CACHE_HOME=$scratch/cache$round measure "the demo, $caches" "$baton" render -o "$scratch/demo.png"
  done
done

# 1080p float video through Hable's curve to RGBA8, pipe to pipe, as medians of 3 runs.
ffmpeg -v error -f lavfi -i testsrc2=s=1920x1080,noise=alls=40 -frames:v 1 -vf format=gbrpf32le,exposure=2 \
  -f rawvideo "$scratch/frame"

time_filter() {
  local name=$1 TIMEFORMAT='%R %U %S'
  shift
  for _ in 1 2 3; do
    { time yes "$scratch/frame" | head -n "$frames" | xargs cat | "$@" 2>/dev/null | wc -c >"$scratch/bytes" || true; } 2>&1
    (($(<"$scratch/bytes") == frames * 1920 * 1080 * 4)) || { echo "$name wrote $(<"$scratch/bytes") bytes" >&2; exit 1; }
  done | sort -n | awk -v name="$name" -v frames="$frames" \
    'NR == 2 { printf "%s: %.0f frames a second, and %.0f ms of CPU time for each\n", name, frames / $1, ($2 + $3) * 1000 / frames }'
}

time_filter "the pipes alone" bash -c "cat <&0 >/dev/null & head -c $((frames * 1920 * 1080 * 4)) /dev/zero; wait"
time_filter baton "$baton" render - --size 1920x1080 --pix-fmt gbrpf32le -e tonemap:curve=hable -o -
time_filter ffmpeg ffmpeg -v error -f rawvideo -pix_fmt gbrpf32le -s 1920x1080 -color_trc linear -i - \
  -vf tonemap=hable:desat=0,zscale=tin=linear:t=iec61966-2-1:pin=bt709:p=bt709,format=gbrp,format=rgba -f rawvideo -

# A 1080p H.264 clip through a LUT, with the same encoder settings; and memory at ten times the length.
ffmpeg -v error -f lavfi -i testsrc2=s=1920x1080 -frames:v "$frames" -preset veryfast "$scratch/in.mp4"
awk 'BEGIN { print "LUT_3D_SIZE 33"
  for (i = 0; i < 33 ^ 3; i++) print (i % 33 / 32) ^ 0.9, int(i / 33) % 33 / 32, (int(i / 1089) / 32) ^ 1.1 }' >"$scratch/look.cube"
for _ in 1 2 3; do
  measure "LUT, baton" "$baton" render "$scratch/in.mp4" "$scratch/look.cube" -o "$scratch/out.mp4"
  measure "LUT, ffmpeg" ffmpeg -y -i "$scratch/in.mp4" -vf "lut3d=$scratch/look.cube" -pix_fmt yuv420p -crf 18 "$scratch/out.mp4"
done
for count in 300 300 3000; do
  ffmpeg -v error -y -f lavfi -i testsrc2=s=640x360 -f lavfi -i sine -t $((count / 25)) -preset ultrafast "$scratch/in.mp4"
  measure "$count small frames" "$baton" render "$scratch/in.mp4" -e grain -o "$scratch/out.mp4"
done
