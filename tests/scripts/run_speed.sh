#!/usr/bin/env bash
# What `baton run` adds to a frame at 1920x1080. baton and gl_program must be on PATH, and DISPLAY set.
set -uo pipefail
chain=(-e bloom -e tonemap -e vignette -e dither)
# In a window under GLX, and offscreen under EGL.
for driver in x11 offscreen; do
  export SDL_VIDEODRIVER=$driver
  printf '%s, alone: ' $driver
  gl_program time
  for options in "-e none" "${chain[*]}" "${chain[*]} --backend auto"; do
    printf '%s, %s: ' $driver "$options"
    # shellcheck disable=SC2086
    baton run $options -- gl_program time 2>&1 | paste -sd ';'
  done
done
