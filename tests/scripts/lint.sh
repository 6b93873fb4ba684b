#!/usr/bin/env bash
# tests/scripts/lint.sh BUILD_FOLDER CLANG_FORMAT CLANG_TIDY: formatting, clang-tidy, shellcheck, ruff and mypy over all code.
# Use ./run lint.
set -euo pipefail
build=$1
cd "$(dirname "$0")/../.."
shellcheck -x run .ci/run tests/scripts/*.sh docs/*.sh cmake/*.sh cmake/completion.bash
ruff format --quiet --diff
ruff check --quiet
mypy
find src tests docs/examples \( -name '*.[ch]pp' -o -name '*.[ch]' \) -print0 | xargs -0 "$2" --dry-run --Werror

tidy=("$3" --quiet --extra-arg=-w --extra-arg=-fno-caret-diagnostics)
# The build has joined each module's sources, so that their headers are read once. The longest start first.
sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' "$build/compile_commands.json" | grep -v /generated/ | xargs -d '\n' ls -S |
  xargs -d '\n' -P "$(nproc)" -n 1 "${tidy[@]}" -p "$build"
# These are built by another configuration, or against the installed package.
"${tidy[@]}" src/device/no_cuda.cpp docs/examples/*.cpp -- -std=c++20 -Isrc -isystem "$build/generated/glad/include"
read -ra sdl < <(pkg-config --cflags sdl2)
"${tidy[@]}" docs/examples/sdl_fog.c -- -std=c99 -Isrc "${sdl[@]}"
echo "lint: clean"
