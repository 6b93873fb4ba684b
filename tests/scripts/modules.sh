#!/usr/bin/env bash
# Each module includes only those below it, and each outside API stays inside its own module.
set -euo pipefail
cd "$(dirname "$0")/../../src"
# What each may include beside baton/, core/ and itself: a module, or one file of a module.
declare -A below=(
  [compiler/lang]=""
  [compiler/passes]="compiler/lang"
  [compiler/emit]="compiler/lang compiler/passes"
  [compiler/effect]="compiler/lang compiler/passes"
  [compiler/plan]="compiler"
  [device/compute]=""
  [device/gl]=""
  [device/interop]="device/compute device/gl"
  [device/cuda]="device/compute device/gl device/interop device/backends"
  [device/opencl]="device/compute device/gl device/interop device/backends"
  [device/glsl]="device/compute device/gl device/interop device/backends"
  [runtime/look]="compiler/effect"
  [runtime/graph]="compiler"
  [runtime/exec]="compiler device/compute device/interop runtime/graph"
  [runtime/hosts]="device/gl device/interop runtime/exec"
  [api/cpp]="compiler/effect device/compute device/gl device/backends runtime"
  [api/c]=""
  [api/python]=""
  [plugins/glare]=""
  [media/pictures]=""
  [media/codecs]="media/pictures"
  [media/models]="media/pictures"
  [media/video]="media/pictures"
  [media/ffmpeg]="media/pictures"
  [tools/trace]="device/compute device/gl"
  [tools/bench]="compiler/plan device/compute device/gl device/backends runtime/exec demo/scene tools/trace"
  # These reach the pipeline only through baton/. Of device/, they use the owners of GL's own objects.
  [demo/scene]="device/gl device/compute/instrument media/models"
  [tools/inject]="device/gl media/pictures/screenshot"
  [demo/ui]="device/gl media/pictures/screenshot demo/scene tools/inject/request tools/inject/look tools/trace"
  [tools/cli]="device/gl media/models demo tools"
)
status=0

# refuse MESSAGE: fails if standard input has any line.
refuse() {
  local found
  found=$(cat)
  [[ -z $found ]] && return
  printf '%s:\n%s\n' "$1" "$found"
  status=1
}

# only FOLDER ALLOWED
only() {
  refuse "$1 may use only $2" < <(grep -rn '^#include "' "$1" | grep -vE "#include \"(${2// /|})[/.]")
}

only baton baton
only core "baton core"
for module in */*/; do
  module=${module%/}
  allowed=${below[$module]?is not a known module}
  only "$module" "baton core $module${allowed:+ $allowed}"
done
while read -r header home; do
  refuse "$header belongs in $home" < <(grep -rnE "#include <($header)" . | grep -vE "^\./($home)")
done <<'PLACES'
CL/ device/opencl/
cuda|nvrtc device/cuda/
vulkan/ device/interop/exporter.cpp
imgui|backends/imgui demo/ui/
GLFW/ device/gl/window.cpp|demo/ui/(display|live|input|gui|side_panel).cpp
EGL/ device/gl/context.cpp|tools/inject/(egl_surface|borrowing).cpp
xcb/ tools/inject/keys.cpp
libav|libsw media/ffmpeg/
libheif/ media/codecs/heif.cpp
jxl/ media/codecs/jxl.cpp
exiv2/ media/codecs/metadata.cpp
OpenColorIO/ media/codecs/tables.cpp
vkFFT plugins/glare/vkfft.cpp
gtk/ demo/ui/gtk_dialog.cpp
PLACES
refuse "the library's callers have no flags; give the Error a Hint" < <(
  grep -rnE '"[^"]* (--[a-z]{3}|-[eo]\b)[^"]*"' core compiler device runtime api/cpp api/c |
    grep -vE '^device/gl/window.cpp|"--[a-z]')
refuse "public headers use only the standard library" < <(grep -rn '#include <.*[./]' baton | grep -vE 'stddef.h|C\+\+20')
exit $status
