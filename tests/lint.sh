#!/usr/bin/env bash
# tests/lint.sh BUILD_FOLDER CLANG_VERSION: formatting, clang-tidy and shellcheck over all code. Use ./run lint.
set -euo pipefail
build=$1
cd "$(dirname "$0")/.."
shellcheck -x run .ci/run tests/*.sh docs/*.sh cmake/*.sh cmake/completion.bash
find src tests docs/examples \( -name '*.[ch]pp' -o -name '*.[ch]' \) -print0 | xargs -0 "clang-format-$2" --dry-run --Werror

skip=backends/no_cuda.cpp
grep -q backends/cuda/ "$build/compile_commands.json" || skip=backends/cuda/
tidy=("clang-tidy-$2" --quiet --extra-arg=-w --extra-arg=-fno-caret-diagnostics)
find src tests -name '*.cpp' | grep -v $skip | xargs -P "$(nproc)" -n 1 "${tidy[@]}" -p "$build"
# These are built by another configuration, or against the installed package.
"${tidy[@]}" src/backends/no_cuda.cpp docs/examples/*.cpp -- -std=c++20 -Isrc -isystem "$build/generated/glad/include"
read -ra sdl < <(pkg-config --cflags sdl2)
"${tidy[@]}" docs/examples/*.c -- -std=c99 -Isrc "${sdl[@]}"
echo "lint: clean"
