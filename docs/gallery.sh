#!/usr/bin/env bash
# docs/gallery.sh [BATON]: renders the gallery and the README's picture from the demo scene.
set -euo pipefail
cd "$(dirname "$0")"
baton=${1:-../run}
mkdir -p gallery
cells=()

render() {
  local size=(--size 480x270)
  [[ $* == *--size* ]] && size=()
  "$baton" render "${size[@]}" --time 2.2 -o "gallery/$1.jpg" "${@:2}" 2>/dev/null
}

# shot NAME OPTION...
shot() {
  render "$@"
  cells+=("![$1](gallery/$1.jpg)<br>\`${*:2}\`")
}

# pair NAME 'OPTIONS BEFORE' 'OPTIONS AFTER' ['OPTIONS FOR BOTH']
# shellcheck disable=SC2086
pair() {
  local before=$1_before
  [[ $2${4:-} == "-e tonemap" ]] && before=agx
  [[ $before == agx ]] || render "$before" $2 ${4:-}
  render "$1" $3 ${4:-}
  cells+=("![before](gallery/$before.jpg)<br>\`$2\`" "![$1](gallery/$1.jpg)<br>\`$3\`")
}

table() {
  printf '\n## %s\n\n|||\n|---|---|\n' "$1"
  printf '|%s|%s|\n' "${cells[@]}"
  cells=()
}

{
  printf '# Gallery\n\nEach picture shows the demo scene with the options below it. Some are enlarged. docs/gallery.sh generates this page.\n'
  for look in cinema dusk film glare ink neon noir; do shot "$look" --preset "$look"; done
  table Looks
  for curve in agx aces neutral hable reinhard reinhard_extended clip; do shot "$curve" -e "tonemap:curve=$curve"; done
  shot false_color -e false_color
  table "Tone curves"

  close="-e crop:x=240:y=70:width=160:height=90 -e resize:width=480:filter=nearest"
  pair taa "-e tonemap" "-e taa -e tonemap" "$close"
  pair dof "-e tonemap" "-e dof:focus=8:size=0.05:blades=6 -e tonemap"
  pair ao "-e tonemap" "-e ao:radius=1:strength=2 -e tonemap"
  pair motion_blur "-e tonemap" "-e motion_blur -e tonemap" "--fps 8"
  pair reflections "-e tonemap" "-e reflections -e tonemap"
  pair light_shafts "-e tonemap" "-e light_shafts:amount=1.2:spread=0.6:length=0.8:threshold=0.7 -e tonemap" "--preset examples/low_sun.toml"
  pair outline "-e tonemap" "-e tonemap -e outline:width=2" "--deform ripple"
  table "With depth and motion, before and after"

  for step in exposure:stops=2 auto_exposure bloom:amount=0.25 lens_flare lens_distortion:amount=0.6 blur \
    fog:density=0.02:most=0.6 vignette:amount=1.5 chromatic_aberration:amount=0.03 grade:temperature=-1:contrast=1.3 \
    noise:kind=cellular:octaves=2:amount=0.15 crop:x=120:y=70:width=280:height=160; do
    pair "${step%%:*}" "-e tonemap" "-e $step -e tonemap"
  done
  pair star "-e tonemap" "-e glare:amount=0.1 -e tonemap"
  for step in grayscale sharpen:amount=1 edges fxaa grain:amount=0.15 dither:bits=2 lut:file=../media/teal_orange.cube; do
    pair "${step%%:*}" "-e tonemap" "-e tonemap -e $step"
  done
  pair resize "-e tonemap -e resize:width=480:filter=nearest" "-e tonemap -e resize:width=480" "--size 1440x810"
  part="-e taa -e tonemap -e crop:x=240:y=70:width=160:height=90"
  pair upscale "$part -e resize:width=480:filter=bicubic" "$part -e upscale:scale=3"
  pair deband "-e tonemap -e examples/posterise.cl" "-e tonemap -e examples/posterise.cl -e deband:threshold=16"
  table "Other effects, before and after"
  shot matte -e matte:by=depth:near=12:far=1e9
  shot mask -e tonemap:as=graded -e matte:by=depth:near=12:far=1e9:as=far -e grayscale:from=graded:mask=far
  shot blend -e tonemap:as=sharp -e blur:radius=12:as=soft -e blend:from=sharp:with=soft:mode=overlay:space=display
  shot mix -e tonemap -e edges:mix=0.5
  table "Masks and branches"
  shot grid --scene grid --deform ripple:amp=2
  shot particles --deform particles:points=300000:glow=2:swirl=4
  table Deformers
} >gallery.md
"$baton" render --preset cinema --size 1600x900 --time 2.2 --deform ripple:amp=0.45:freq=5 --deform particles:points=1000000 -o cinema.jpg
