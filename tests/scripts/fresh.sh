#!/usr/bin/env bash
# Makes a fresh Debian, and runs both of the README's commands in it on the last commit. Then it adds
# weston and Mesa's OpenCL, and tests those. It needs root and debootstrap, and takes a quarter of an hour on two
# cores, so CI does not run it. Run it when the dependencies or the build change.
#
#   tests/scripts/fresh.sh FOLDER [SUITE]    SUITE: trixie (Debian 13, the default) or bookworm (Debian 12)
#
# A FOLDER that exists is used again, which is quicker and no longer fresh.
set -euo pipefail
folder=$(realpath -m "${1:?usage: tests/scripts/fresh.sh FOLDER [SUITE]}")
project=$(cd "$(dirname "$0")/../.." && pwd)
[[ -d $folder ]] || debootstrap --variant=minbase "${2:-trixie}" "$folder"
cp -L /etc/hosts /etc/resolv.conf "$folder/etc/"
cp -r /etc/apt/apt.conf.d "$folder/etc/apt/"
# It reaches the same package mirrors as this machine, so it trusts the same certificates.
mkdir -p "$folder/usr/local/share"
cp -r /usr/local/share/ca-certificates "$folder/usr/local/share/" || true
git init -q "$folder/baton"
git -C "$folder/baton" fetch -q "$project" HEAD
git -C "$folder/baton" checkout -q --force FETCH_HEAD

cat >"$folder/steps" <<'STEPS'
set -euxo pipefail
cd /baton
time ./run
test -s build/demo.png
time ./run test
apt-get install -y -qq --no-install-recommends weston mesa-opencl-icd >/dev/null
tests/scripts/wayland.sh build/baton || (($? == 77))
build/baton render --size 320x180 -o build/beside_mesa.png
mkdir -p /tmp/only_mesa && cp /etc/OpenCL/vendors/rusticl.icd /tmp/only_mesa
export OCL_ICD_VENDORS=/tmp/only_mesa
build/baton doctor | grep RUSTICL_ENABLE
# Debian 12's rusticl cannot run these kernels.
if ! grep -q bookworm /etc/os-release; then
  RUSTICL_ENABLE=llvmpipe build/baton_tests --gtest_brief=1 --gtest_filter='Effects.*:Conformance.*'
fi
STEPS
# The mounts end with the namespace.
unshare --mount bash -s "$folder" <<'ENTER'
set -e
for name in proc sys dev; do mount --rbind "/$name" "$1/$name"; done
exec chroot "$1" env -i HOME=/root PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive bash /steps </dev/null
ENTER
echo "fresh: passed"
