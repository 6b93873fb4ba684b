# shellcheck shell=bash disable=SC2034
# What ./run installs, and how. Every name here exists on Debian 12, Debian 13 and Ubuntu 24.04.

packages=(g++ cmake ninja-build pkg-config python3-glad libglfw3-dev libimgui-dev libstb-dev libpng-dev
  libopenexr-dev libtinygltf-dev ocl-icd-opencl-dev libvulkan-dev libegl-dev libglx-dev libopengl-dev libcli11-dev
  libfmt-dev libglm-dev libtomlplusplus-dev nlohmann-json3-dev libeigen3-dev libegl-mesa0 libglx-mesa0
  libgl1-mesa-dri fonts-inter fonts-dejavu-core clinfo liblcms2-dev libtiff-dev libjpeg-dev libdraco-dev
  libavcodec-dev libavformat-dev libswresample-dev libswscale-dev libxcb-xinput-dev libxcb-res0-dev
  libxcb-keysyms1-dev libxkbcommon-dev libx11-dev libgtk-3-dev libheif-dev libjxl-dev libexiv2-dev
  libopencolorio-dev libvkfft-dev glslang-dev spirv-tools libspirv-cross-c-shared-dev)
test_packages=(libgtest-dev libgmock-dev librapidcheck-dev xvfb xdotool ffmpeg opencolorio-tools
  openimageio-tools dpkg-dev file git pocl-opencl-icd python3-pip glslang-tools
  libsdl2-dev draco python3-pil parallel python3-venv mesa-utils mesa-utils-bin exiv2 libheif-examples libjxl-tools libavif-bin)
# One version everywhere, because each formats a little differently.
clang=19

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status} ' "$1" 2>/dev/null) == installed* ]]; }
candidate() { LC_ALL=C apt-cache policy "$1" 2>/dev/null | awk '/Candidate:/ && $2 != "(none)" {print $2; exit}'; }

too_old() {
  echo "This system is too old for baton: $1. Nothing was installed." >&2
  echo "It needs Debian 12, Ubuntu 24.04 or later; a container of one of those works too." >&2
  exit 1
}

refuse_old_release() {
  local ID="" VERSION_ID="" PRETTY_NAME="" file=${BATON_OS_RELEASE:-/etc/os-release}
  [[ -r $file ]] || return 0
  eval "$(grep -E '^(ID|VERSION_ID|PRETTY_NAME)=' "$file")"
  case $ID:$VERSION_ID in
  debian:[0-9] | debian:1[01] | ubuntu:1[0-9].* | ubuntu:2[0-3].*) too_old "it is $PRETTY_NAME" ;;
  esac
}

# Distributions that build on those two number themselves, so they are judged by their packages.
refuse_old_packages() {
  local need name least version
  for need in cmake:3.25 g++:4:12 python3-glad:2; do
    name=${need%%:*} least=${need#*:} version=$(candidate "${need%%:*}")
    [[ -z $version ]] || dpkg --compare-versions "$version" ge "$least" ||
      too_old "it has $name ${version#*:}, and baton needs ${least#*:}"
  done
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    command -v sudo >/dev/null || { echo "There is no sudo. Install those as root, then run this again." >&2; exit 1; }
    sudo "$@"
  fi
}

install() {
  local missing=() absent=() name
  if ! command -v apt-get >/dev/null; then
    [[ -x ${root:?}/build/baton ]] || echo "There is no apt here. baton needs your system's versions of: $*" >&2
    return 0
  fi
  for name; do is_installed "$name" || missing+=("$name"); done
  ((${#missing[@]})) || return 0
  refuse_old_release
  echo "Installing: ${missing[*]}" >&2
  as_root apt-get update -qq >&2
  refuse_old_packages
  for name in "${missing[@]}"; do [[ -n $(candidate "$name") ]] || absent+=("$name"); done
  if ((${#absent[@]})); then
    echo "apt has no ${absent[*]}. On Ubuntu, enable 'universe' and the updates. Nothing was installed." >&2
    exit 1
  fi
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}

install_if_packaged() { [[ -z $(candidate "$1") ]] || install "$1"; }

# From 1.16 libheif has its codecs in packages of their own.
install_heif_plugins() { for codec; do install_if_packaged "libheif-plugin-$codec"; done; }

# An .icd file proves nothing: its driver may be gone, find no hardware, or be older than OpenCL 1.2.
has_opencl() {
  is_installed pocl-opencl-icd ||
    grep -qE 'CL_DEVICE_VERSION +OpenCL (1\.2|[2-9])' <(timeout 30 clinfo --raw 2>/dev/null)
}

# fetch_oldest_nvrtc FOLDER: Debian 12's NVRTC, from NVIDIA's own wheel, for tests/scripts/old_nvrtc.sh.
fetch_oldest_nvrtc() {
  [[ ! -d $1 ]] && { command -v nvcc >/dev/null || [[ -d /usr/local/cuda ]]; } || return 0
  python3 -m pip install --quiet --no-deps --target "$1" nvidia-cuda-nvrtc-cu11==11.8.89 >&2
}

# fetch_drm_shim FOLDER: what tests/scripts/radeonsi.sh needs. Debian 12 has no shim, so there Debian 13's Mesa is
# unpacked into the folder, from the mirror that apt uses.
fetch_drm_shim() {
  install_if_packaged mesa-drm-shim
  [[ ! -d $1 ]] && ! is_installed mesa-drm-shim || return 0
  local mirror
  # shellcheck disable=SC2016 # apt expands it.
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Release: bookworm' 2>/dev/null | sed -n 1p)
  [[ -n $mirror ]] || return 0
  install mmdebstrap
  rm -rf "$1.part"
  mmdebstrap --quiet --mode=chrootless --variant=extract --skip=check/chrootless --include=libegl-mesa0,libegl1,mesa-drm-shim \
    trixie "$1.part" "$mirror" >&2 </dev/null
  mv "$1.part" "$1"
}

# make_venv FOLDER: pytest, ruff, mypy and what the Python tests import.
make_venv() {
  [[ -x $1/bin/pip ]] || python3 -m venv "$1"
  "$1/bin/pip" install --quiet --requirement "${root:?}/tests/api/python/requirements.txt" >&2
}
