#!/usr/bin/env bash
# Each module includes only those below it, and each outside API stays inside its own module.
set -euo pipefail
cd "$(dirname "$0")/../../src"
declare -A below=(
  [baton]=""
  [core]=""
  [lang]="core"
  [passes]="core lang"
  [emit]="core lang passes"
  [effect]="core lang passes"
  [preset]="core effect"
  [plan]="core lang passes emit effect"
  [compute]="core"
  [gl]="core"
  [interop]="core compute gl"
  [backends]="core compute gl interop"
  [pipeline]="core passes emit effect plan compute gl interop backends"
  [c]="core"
  [python]=""
  [io]="core"
  [video]="core io"
  [scene]="core effect gl io video"
  [trace]="core compute gl"
  [bench]="core plan compute gl backends pipeline scene trace"
  [guest]="core gl pipeline io scene"
  [ui]="core gl interop io video scene trace bench guest"
  [app]="core effect plan gl interop backends pipeline io video scene trace bench guest ui"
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

for module in */; do
  module=${module%/}
  allowed="baton $module ${below[$module]?is not a known module}"
  refuse "$module may use only $allowed" < <(grep -rn '^#include "' "$module" | grep -vE "#include \"(${allowed// /|})/")
done
while read -r header home; do
  refuse "$header belongs in $home" < <(grep -rnE "#include <($header)" . | grep -vE "^\./($home)")
done <<'PLACES'
CL/ backends/opencl/
cuda|nvrtc backends/cuda/
vulkan/ device/interop/exporter.cpp
imgui|backends/imgui ui/
GLFW/ device/gl/window.cpp|demo/ui/live.cpp|demo/ui/input.cpp|demo/ui/gui.cpp|demo/ui/side_panel.cpp
EGL/ device/gl/context.cpp|tools/inject/egl_surface.cpp
xcb/ tools/inject/keys.cpp
PLACES
refuse "only the list may name a back end's files" < <(grep -rn '#include "backends/.*/' . | grep -vE '^\./backends/(cuda|opencl|glsl)/')
refuse "the library's callers have no flags; see core/advice.hpp" < <(
  grep -rnE '"[^"]* (--[a-z]{3}|-[eo]\b)[^"]*"' core lang passes emit effect preset plan compute gl interop backends pipeline c |
    grep -vE '^device/gl/window.cpp|"--[a-z]')
refuse "public headers use only the standard library" < <(grep -rn '#include <.*[./]' baton | grep -v stddef.h)
refuse "the window uses only the public interface" < <(grep -rn 'engine()' ui)
exit $status
