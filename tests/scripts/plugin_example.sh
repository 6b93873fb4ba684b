#!/usr/bin/env bash
# Builds docs/examples/cublas_plugin.c, and compares it with the same turn of the hue as an effect. Needs a GPU.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
cuda=${CUDA_HOME:-/usr/local/cuda}
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

cc -shared -fPIC "$root/docs/examples/cublas_plugin.c" -I"$root/src" -I"$cuda/include" -L"$cuda/lib64" -lcublas -o hue.so
printf '#bind layer &src\n@KERNEL { @src.set(@src.zxyw); }\n' >turn.cl
baton render --size 320x180 -o demo.png
baton render demo.png -e hue.so:degrees=120 -o library.png
baton render demo.png -e turn.cl -o effect.png
cmp library.png effect.png
