#!/usr/bin/env bash
# tests/scripts/installed.sh BUILD_FOLDER: the installed tree works after a move, the examples build and run
# against it, and the Debian package holds the program and names its dependencies.
set -euo pipefail
build=$1
examples=$(cd "$(dirname "$0")/../../docs/examples" && pwd)
on_screen=("$(cd "$(dirname "$0")" && pwd)/with_display.sh" 1280x800)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
trap 'echo "line $LINENO failed with status $?: $BASH_COMMAND"' ERR
cd "$folder"
cmake --install "$build" --prefix "$folder/first" >/dev/null
mv first moved
moved/bin/baton render --size 64x36 -o demo.png
moved/bin/baton render demo.png -e glare -o glare.png
test -s demo.png -a -s moved/share/bash-completion/completions/baton

cmake -S "$examples" -B examples -G Ninja -DCMAKE_PREFIX_PATH="$folder/moved" -DCMAKE_CXX_FLAGS="-Wall -Wextra -Werror" >/dev/null
cmake --build examples
examples/host_memory
examples/custom_effect "$examples/scanlines.cl"
"${on_screen[@]}" examples/glfw_program 5
"${on_screen[@]}" examples/viewports 5

# A user's own program gets from files what baton render does.
examples/render_file demo.png own.png vignette
moved/bin/baton render demo.png -e vignette -o theirs.png
ffmpeg -v error -f lavfi -i testsrc=size=64x36:duration=0.2 -pix_fmt yuv420p clip.mp4
examples/render_file clip.mp4 own.mp4 vignette
moved/bin/baton render clip.mp4 -e vignette -o theirs.mp4
for kind in png mp4; do
  ffmpeg -i own.$kind -i theirs.$kind -lavfi psnr -f null - 2>&1 | grep -E 'average:(inf|[4-9][0-9])'
done

# Before C++20 there is one clear error.
if c++ -std=c++17 -fsyntax-only -Imoved/include -x c++ - <<<'#include <baton/pipeline.hpp>' 2>old.log; then exit 1; fi
grep -m 1 error: old.log | grep 'need C++20'
(($(grep -c error: old.log) <= 2))

# What baton run loads into other programs brings no file, model or window library with it.
if ldd "$(find moved -name libbaton_inject.so)" | grep -E 'png|jpeg|tiff|EXR|lcms|libav|glfw|draco|gtk'; then exit 1; fi

# The C example, as C99 and through pkg-config. Each pixel is fog over a known light at a known depth.
read -ra flags < <(PKG_CONFIG_PATH=$(dirname "$(find "$folder/moved" -name baton.pc)") pkg-config --cflags --libs baton sdl2 opengl)
cc -std=c99 -pedantic -Wall -Wextra -Werror "$examples/sdl_fog.c" "${flags[@]}" -lm -o sdl_fog
wanted=$(awk 'function green(light, depth, density) { v = 0.08 + (light - 0.08) * exp(-density * depth); return 255 * (1.055 * v ^ (1 / 2.4) - 0.055) }
  BEGIN { for (d = 0.03; d < 1.5; d += 0.97) printf "%.0f %.0f %.0f ", green(0.004, 9.5, d), green(0.004, 17.5, d), green(0, 600, d) }')
for backend in gl opencl; do
  got=$(LD_LIBRARY_PATH=$(dirname "$(find "$folder/moved" -name libbaton.so)") "${on_screen[@]}" ./sdl_fog $backend check)
  echo "sdl_fog on $backend: $got; wanted $wanted"
  [[ $got == "$wanted" ]]
done

# Xlib's macro Status stays usable, whichever header comes first.
glx='#include <GL/glx.h>' baton='#include <baton/pipeline.hpp>'
for text in "$glx\n$baton\nbaton::PipelineStatus ours;" "$baton\n$glx\nbaton::PipelineStatus ours;"; do
  printf '%b\nStatus theirs = XInitThreads() + ours.cpu;\n' "$text" |
    c++ -std=c++20 -Wall -Wextra -Werror -fsyntax-only -Imoved/include -x c++ -
done

cpack --config "$build/CPackConfig.cmake" -B package >/dev/null
dpkg-deb --field package/*.deb Depends | grep 'libglfw3.*libopenexr'
dpkg-deb --extract package/*.deb unpacked
unpacked/usr/bin/baton --version

# processes BATON: it processes the frame of a program, and the program's own status of 7 comes back.
processes() {
  local status=0
  "${on_screen[@]}" "$1" run -e grayscale -- "$build/gl_program" once >run.log 2>&1 || status=$?
  cat run.log
  echo "the program ended with $status"
  ((status == 7)) && grep -q '^baton: gl/' run.log
}
processes unpacked/usr/bin/baton
# LD_PRELOAD cannot hold a space.
mv moved "moved again"
processes "moved again/bin/baton"
