#!/usr/bin/env bash
# tests/scripts/old_nvrtc.sh BATON FOLDER: every built-in compiles with the NVRTC that is somewhere in FOLDER.
set -euo pipefail
baton=$1
library=$(find "$2" -name 'libnvrtc.so.*' -print -quit 2>/dev/null || true)
[[ -n $library ]] || { echo "skipped: there is no NVRTC in $2; ./run test fetches one beside a CUDA toolkit"; exit 77; }
if grep 'built without' <("$baton" check --backend cuda exposure 2>&1); then exit 77; fi
cd "$(dirname "$0")/../../cl"
# A name that is ignored would test the toolkit's own NVRTC again.
if BATON_NVRTC=/nonexistent "$baton" check --backend cuda exposure 2>/dev/null; then exit 1; fi
# A kernel file is checked by its name, so that its CUDA form is found.
mapfile -t names < <(basename -a -s .cl effects/*.cl)
BATON_NVRTC=$library LD_LIBRARY_PATH=$(dirname "$library") "$baton" check --backend cuda "${names[@]}" deformers/*.cl
