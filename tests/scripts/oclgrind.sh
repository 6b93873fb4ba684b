#!/usr/bin/env bash
# tests/scripts/oclgrind.sh BATON: the generated kernels have no race and no stray access, tiled or direct.
set -euo pipefail
baton=$1
command -v oclgrind >/dev/null || { echo "skipped: Oclgrind is not installed"; exit 77; }
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
cat >wild.cl <<'EFFECT'
#bind layer src radius=2 border=MIRROR
#bind layer !&dst
@KERNEL { @dst.set(@src.bufferIndex(@ixy * 9999 - 70000) + @src.bufferSample((float2)(NAN, 1e30f))); }
EFFECT
# Oclgrind's LLVM breaks llvmpipe's, so nothing here may make GL run a shader.
"$baton" render --size 67x35 -e none -o in.exr 2>/dev/null
"$baton" render --size 19x11 -e none -o small.exr 2>/dev/null
# It also lacks the intrinsics that come of optimising and of inlining.
route=(--route copy)
grind() {
  timeout 300 oclgrind --build-options '-cl-opt-disable -Dalways_inline=noinline' --data-races --log log "$baton" render --backend opencl "${route[@]}" "$@" 2>said ||
    { cat said; exit 1; }
  # Oclgrind exits with 0 even after a race.
  if [[ -s log ]] || ! grep -q Oclgrind said; then
    head -n 40 said log
    exit 1
  fi
}
grind in.exr -o out.png --layer depth=in.exr --tiles -e fog -e auto_exposure -e blur:radius=5 -e tonemap -e grayscale -e wild.cl -e fxaa -e dither
# Not lens_flare: its layers are as large for any frame, and take minutes here.
grind small.exr -o out.png --tiles --layer depth=small.exr --layer motion=small.exr -e ao -e taa -e dof -e motion_blur
grind small.exr -o out.png --tiles -e deband -e lens_distortion -e upscale -e resize:width=11
cat >narrow.cl <<'EFFECT'
#bind layer &src
#bind layer &one float format=r8
#bind layer &two float2 format=rg16f state
#bind buffer list float3 val={1, 2, 3}
@KERNEL repeat(2) { @one.set(@one.bufferIndex(@ixy + 1) + @list.getAt(@ix - 1).z); @two.set(@two + @one); }
@KERNEL { @src.set((float4)(@two.bufferIndex(@ixy - 1), @one, 1.0f)); }
EFFECT
grind small.exr -o out.png --tiles --layer depth=small.exr -e reflections -e light_shafts -e outline -e narrow.cl
grind small.exr -o out.png --tiles -e matte:as=m -e blur:from=frame:mask=m -e bloom:mix=0 -e blend:with=m
grind in.exr -o out.png --tiles --block 6x4 -e bloom
grind --scene grid --grid 9x9 -o out.obj --deform ripple --deform smooth --deform particles:points=9
grind in.exr -o out.png --no-tiles -e wild.cl -e bloom -e sharpen -e chromatic_aberration -e false_color
# Odd sides leave half a block of chroma at two edges.
ffmpeg -v error -f lavfi -i testsrc=size=19x11:duration=0.04 -pix_fmt yuv420p -c:v ffv1 odd.mkv
ffmpeg -v error -f lavfi -i testsrc=size=20x12:duration=0.04 -pix_fmt yuv422p10 -vf setfield=tff -c:v ffv1 fields.mkv
route=()
for clip in odd fields; do
  grind $clip.mkv -o out.mkv --codec ffv1 -e vignette
done
