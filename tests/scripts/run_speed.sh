#!/usr/bin/env bash
# What `baton run` adds to a frame at 1920x1080. baton and gl_program must be on PATH, and DISPLAY set.
set -uo pipefail
chain=(-e bloom -e tonemap -e vignette -e dither)
# In a window under GLX, and offscreen under EGL. baton works in a core context, and beside an old one.
for driver in x11 offscreen; do
  export SDL_VIDEODRIVER=$driver
  for kind in core old; do
    printf '%s, %s, alone: ' $driver $kind
    gl_program time $kind
    for options in "-e none" "${chain[*]}" "${chain[*]} --backend cuda"; do
      printf '%s, %s, %s: ' $driver $kind "$options"
      # shellcheck disable=SC2086
      baton run $options -- gl_program time $kind 2>&1 | paste -sd ';'
    done
  done
done
