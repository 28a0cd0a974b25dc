# shellcheck shell=bash
# Sourced by the scripts. It leaves them at the top of the repository.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

# build PRESET TARGET...: the presets are in CMakePresets.json.
build() {
  local folder=build-$1
  [[ $1 != default ]] || folder=build
  [[ $folder/build.ninja -nt CMakePresets.json ]] || cmake --preset "$1" --log-level=WARNING
  cmake --build "$folder" --target "${@:2}"
}

# step TITLE COMMAND...
step() {
  local TIMEFORMAT="== $1: %0R s elapsed, %0U s user, %0S s system"
  echo "== $1"
  time "${@:2}"
}
