#!/usr/bin/env bash
# Everything that needs a real GPU. baton and baton_tests must be on PATH.
#
#   tests/scripts/gpu.sh FOLDER [PART...]    parts: doctor tests conformance sanitizer window python run bench profile; default: all
#
# Logs, figures and pictures go to FOLDER. GLX and the window need DISPLAY. python needs the package, PyTorch and
# what tests/api/python/requirements.txt names; run needs gl_program and the gears on PATH.
set -uo pipefail
out=${1:?usage: tests/scripts/gpu.sh FOLDER [PART...]}
shift
parts=" ${*:-doctor tests conformance sanitizer window python run bench profile} "
here=$(dirname "$0")
mkdir -p "$out"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
status=0

# step NAME COMMAND...: keeps the log, and prints its end if the command fails.
step() {
  local name=$1 start=$SECONDS
  shift
  if timeout "${BATON_STEP_SECONDS:-400}" "$@" >"$scratch/$name.log" 2>&1; then
    echo "ok    $name ($((SECONDS - start)) s)"
  else
    echo "FAIL  $name ($((SECONDS - start)) s)"
    tail -n 12 "$scratch/$name.log" | cut -c1-200
    return 1
  fi
}

wait_for_all() {
  local job
  for job in $(jobs -p); do wait "$job" || status=1; done
}

if [[ $parts == *" doctor "* ]]; then
  step doctor baton doctor || status=1
fi
if [[ $parts == *" tests "* ]]; then
  # Compiling takes most of the time, so each group of suites has a process.
  while read -r _ on_gpu suites; do
    [[ $on_gpu == gpu ]] || continue
    step "glx-${suites%% *}" env BATON_TEST_CONTEXT=glx baton_tests --gtest_filter="${suites// /.*:}.*" &
  done < <(grep -v '^#' "$here/../suites.txt")
  step plugin-example "$here/plugin_example.sh" &
  step egl-Compatibility baton_tests --gtest_filter='Glsl.ACompatibility*' &
  for first in 16 20 24 28; do
    step "glx-Generated-$first" env BATON_TEST_CONTEXT=glx BATON_TEST_SEEDS=$first:4 baton_tests \
      --gtest_filter='Generated.*' &
    step "glx-RandomChains-$first" env BATON_TEST_CONTEXT=glx GTEST_TOTAL_SHARDS=4 GTEST_SHARD_INDEX=$((first / 4 - 4)) \
      baton_tests --gtest_filter='RandomChains.*' &
  done
  wait_for_all
fi
if [[ $parts == *" conformance "* ]]; then
  # One at a time, because these watch the GPU's free memory.
  for context in glx egl; do
    step "$context-Conformance" env BATON_TEST_CONTEXT=$context baton_tests \
      --gtest_filter='Conformance.*:Geometry.*EveryMode' || status=1
  done
fi
if [[ $parts == *" sanitizer "* ]]; then
  for tool in memcheck racecheck; do
    for route in texture external; do
      step "$tool-$route" compute-sanitizer --tool $tool --error-exitcode 1 baton render --backend cuda \
        --route $route --size 211x97 --frames 2..2 --deform ripple --deform smooth \
        --deform particles:points=3000 -e ao -e dof -e taa -e motion_blur -e lens_flare -e fog \
        -e auto_exposure -e bloom -e blur -e noise -e tonemap \
        -e fxaa -e grayscale -e sharpen -e chromatic_aberration -e edges -e upscale -e deband \
        -e tiled_grayscale -e lens_distortion -e resize:width=99 -e crop:x=3 -e grain -e dither \
        -o "$scratch/$tool-$route.png" &
    done
  done
  wait_for_all
fi
if [[ $parts == *" window "* ]]; then
  step window env BATON_WINDOW_MODE="--backend cuda --route texture" BATON_WINDOW_SHOT="$out/window.png" \
    "$here/window.sh" baton || status=1
  step timeline-speed "$here/timeline_speed.sh" || status=1
fi
pytest=(python3 -m pytest -q -rs --tb=short -p no:cacheprovider)
if [[ $parts == *" python "* ]]; then
  step python "${pytest[@]}" "$here/../api/python" --ignore "$here/../api/python/test_run.py" || status=1
  step python-speed python3 "$here/../api/python/speed.py" || status=1
fi
if [[ $parts == *" run "* ]]; then
  step run "${pytest[@]}" "$here/../api/python/test_run.py" || status=1
  step run-speed "$here/run_speed.sh" || status=1
fi
if [[ $parts == *" bench "* ]]; then
  step bench baton bench --svg "$out/bench.svg" || status=1
fi
if [[ $parts == *" profile "* ]]; then
  for suite in kernels effects; do step profile-$suite "$here/profile.sh" $suite || status=1; done
fi
tail -n +1 "$scratch"/*.log >"$out/gpu.log"
exit $status
