#!/usr/bin/env bash
# Puts every built-in and look through AMD's real shader compiler, and fails on a GL error or a spilled
# register. Mesa's drm-shim stands in for the kernel's driver, so no GPU is needed and no pixel is drawn.
#
#   tests/scripts/radeonsi.sh BATON_TESTS [ROOT]    ROOT holds Debian 13's Mesa, for a system whose own has no shim
set -euo pipefail
command=("$1" --gtest_filter='Vendors.*')
root=${2:-}
[[ -d $root ]] || root=
libraries=$root/usr/lib/$(uname -m)-linux-gnu
shim=$libraries/libamdgpu_noop_drm_shim.so
[[ -f $shim ]] || { echo "skipped: this system has no mesa-drm-shim"; exit 77; }
if [[ -n $root ]]; then
  # That Mesa needs its own C library, and so its own loader.
  command=("$libraries"/ld-linux*.so.? --library-path "$libraries:${libraries#"$root"}" --preload "$shim" "${command[@]}")
  export __EGL_VENDOR_LIBRARY_DIRS=$root/usr/share/glvnd/egl_vendor.d DRIRC_CONFIGDIR=$root/usr/share/drirc.d
else
  command=(env LD_PRELOAD="$shim" "${command[@]}")
fi
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

# A recent card, and a laptop's GPU. An empty cache makes the driver compile, and so report, every shader.
for gpu in navi21 renoir; do
  AMDGPU_GPU_ID=$gpu BATON_TEST_VENDOR=$gpu AMD_DEBUG=cs,stats XDG_CACHE_HOME=$folder/$gpu "${command[@]}" >"$folder/log" 2>&1 ||
    { grep -A6 -E 'Failure|exception' "$folder/log" || tail "$folder/log"; exit 1; }
  # Scalar registers that do not fit go into vector registers, at little cost. The rest goes to memory.
  awk -v gpu=$gpu '
    /^compiling / { name = $2 }
    /^Shader Stats:/ { ++shaders }
    /^Shader Stats:/ && !/Scratch: 0 .*Spilled VGPRs: 0 / { print gpu ": " name " spills: " $0; spilled = 1 }
    END { print gpu ": " shaders + 0 " shaders"; exit spilled || shaders == 0 }' "$folder/log"
done
