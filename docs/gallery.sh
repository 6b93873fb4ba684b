#!/usr/bin/env bash
# Renders docs/gallery/ and docs/gallery.md from the demo scene.
set -euo pipefail
cd "$(dirname "$0")"
mkdir -p gallery
cells=()

# shot NAME OPTION...
shot() {
  local name=$1
  shift
  ../run render --size 480x270 --time 1 -o "gallery/$name.jpg" "$@" 2>/dev/null
  cells+=("![$name](gallery/$name.jpg)<br>\`$*\`")
}

table() {
  printf '\n## %s\n\n| | |\n|---|---|\n' "$1"
  printf '| %s | %s |\n' "${cells[@]}"
  cells=()
}

{
  printf '# Gallery\n\nEach picture is the demo scene with the options under it. docs/gallery.sh makes this page.\n'
  for look in dusk film ink neon noir; do shot "$look" --preset "$look"; done
  shot grid --scene grid --deform ripple:amp=2
  table Looks
  for curve in agx aces neutral hable reinhard reinhard_extended clip; do shot "$curve" -e "tonemap:curve=$curve"; done
  shot false_color -e false_color
  table "Tone curves"
  for step in exposure:stops=2 auto_exposure bloom:amount=0.25 blur fog:density=0.02:most=0.6 vignette:amount=1.5 \
    chromatic_aberration:amount=0.03 grade:temperature=-1:contrast=1.3 noise:kind=cellular:octaves=2:amount=0.15; do
    shot "${step%%:*}" -e "$step" -e tonemap
  done
  for step in grayscale sharpen:amount=1 edges fxaa grain:amount=0.15 dither:bits=2 lut:file=../media/teal_orange.cube; do
    shot "${step%%:*}" -e tonemap -e "$step"
  done
  table Effects
} >gallery.md
