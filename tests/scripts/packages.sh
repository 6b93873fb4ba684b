#!/usr/bin/env bash
# What ./run would install, on systems made of stand-ins for apt, dpkg-query, clinfo and cmake.
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
mkdir -p "$folder"/{bin,cmake,build/venv/bin,tests/scripts}
cp "$(dirname "$0")/../../run" "$folder"
cp "$(dirname "$0")/../../cmake/packages.sh" "$folder/cmake"
cd "$folder"
stand_in() { printf '#!/bin/bash\n%s\n' "$(cat)" >"$1" && chmod +x "$1"; }
stand_in bin/apt-get <<<"[[ \$1 == update || \$1 == indextargets ]] || echo \" \$* \" >>installed"
stand_in bin/apt-cache <<'END'
[[ $2 == "$LACKS" ]] || echo "  Candidate: $([[ $2 == cmake ]] && echo "$CMAKE" || echo 9:99)"
END
stand_in bin/clinfo <<<"echo \"\$CLINFO\""
stand_in bin/dpkg-query <<<'exit 1'
stand_in bin/sudo <<<'"$@"'
stand_in build/baton <<<"echo \"baton \$*\""
for name in bin/cmake bin/ctest bin/python3 build/venv/bin/pip tests/scripts/lint.sh; do stand_in $name <<<:; done
export PATH=$folder/bin:$PATH BATON_OS_RELEASE=$folder/release CMAKE=3.25.1-1 LACKS="" CLINFO="" DISPLAY="" WAYLAND_DISPLAY=""

# on ID VERSION [ARGS...]: ./run on that system. What it says is in `said`.
on() {
  printf 'ID=%s\nVERSION_ID="%s"\nPRETTY_NAME="%s %s"\n' "$1" "$2" "$1" "$2" >release
  : >installed
  ./run "${@:3}" >said 2>&1
}
fails() { if "$@"; then echo "should have failed: $*"; exit 1; fi; }
set -x

fails on ubuntu 22.04
grep -q 'too old.*ubuntu 22.04' said
fails test -s installed
CMAKE=3.22.1-1 fails on linuxmint 21.3 test
grep -q 'too old.*cmake 3.22' said
fails test -s installed
LACKS=libimgui-dev fails on ubuntu 24.04
grep -q 'apt has no libimgui-dev' said
fails test -s installed

on debian 12 test --long
grep -q ' oclgrind ' installed
LACKS=oclgrind on debian 13 test --long
fails grep -q oclgrind installed
fails grep -q skipped said
stand_in bin/ctest <<<"printf '%s: name their folder in BATON_TEST_DATA\n' A.a B.b A.a >>build/skipped.txt"
on debian 12 test
grep -q '^2 tests on public files were skipped' said

for devices in "" "[MESA/0]  CL_DEVICE_VERSION  OpenCL 1.1 Mesa 22.3.6"; do
  CLINFO=$devices on ubuntu 24.04
  grep -q pocl-opencl-icd installed
done
grep -q 'baton render' said
CLINFO="[NV/0]  CL_DEVICE_VERSION  OpenCL 3.0 CUDA" WAYLAND_DISPLAY=wayland-0 on debian 13
fails grep -q pocl installed
grep -qx 'baton ' said
