#!/usr/bin/env bash
# tests/scripts/python.sh BUILD_FOLDER: pip installs the package from a folder and from git, and pytest tries it outside
# the checkout.
set -euo pipefail
build=$1
root=$(cd "$(dirname "$0")/../.." && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

# A copy, since the checkout may have uncommitted work, or be no repository.
mkdir source
cp -r "$root"/{CMakeLists.txt,pyproject.toml,.gitignore,cl,cmake,cuda,docs,media,shaders,src} source
git -C source init --quiet
git -C source add .
git -C source -c user.name=test -c user.email=test@example.invalid commit --quiet --message=test

# The same sources have just been compiled, so this takes those objects, and saves ten minutes.
cat >reuse <<'END'
#!/bin/bash
for word; do [[ $last == -o ]] && object=$word; last=$word; done
if [[ $object == *.gch ]]; then touch "$object"; else cp "$BUILT/$object" "$object"; fi
END
chmod +x reuse
install() {
  BUILT=$build "$build/venv/bin/pip" install --verbose --no-deps --no-cache-dir \
    --config-settings=cmake.define.CMAKE_CXX_COMPILER_LAUNCHER="$folder/reuse" "$@" >pip.log 2>&1
}
if install --config-settings=cmake.define.CMAKE_DISABLE_FIND_PACKAGE_{fmt,glm}=ON --target none ./source ||
  ! grep 'apt install libfmt-dev libglm-dev' pip.log; then
  cat pip.log
  exit 1
fi
install --target from_folder ./source || { cat pip.log; exit 1; }
install --target from_git "git+file://$folder/source" || { cat pip.log; exit 1; }
rm -rf source

PYTHONPATH=from_folder "$build/venv/bin/python" -c 'import baton; assert "bloom" in baton.effects()'
test -f from_git/baton/py.typed
PATH=$build:$PATH PYTHONPATH=$folder/from_git "$root/tests/scripts/with_display.sh" 1280x800 \
  "$build/venv/bin/pytest" -q -rs -p no:cacheprovider "$root/tests/api/python" --ignore "$root/tests/api/python/test_run.py"
