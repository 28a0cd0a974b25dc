# shellcheck shell=bash
# Sourced by the scripts. It leaves them at the top of the repository.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# build FOLDER [-DOPTION=VALUE...] TARGET...
build() {
  local folder=$1 options=()
  shift
  while [[ $1 == -D* ]]; do
    options+=("$1")
    shift
  done
  [[ -f $folder/build.ninja ]] || cmake -S . -B "$folder" -G Ninja --log-level=WARNING "${options[@]}"
  cmake --build "$folder" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$@"
}

# step TITLE COMMAND...
step() {
  local TIMEFORMAT="== $1: %0R s elapsed, %0U s user, %0S s system"
  echo "== $1"
  time "${@:2}"
}
