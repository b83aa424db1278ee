#!/bin/bash
# Times ./reproduce in a fresh clone of HEAD, in the empty folder $1.
set -euo pipefail
work=$(realpath "$1")
git clone --quiet "$(dirname "$0")/.." "$work/clone"
cd "$work/clone"
export XDG_CACHE_HOME=$work/cache XDG_DATA_HOME=$work/data UV_CACHE_DIR=$work/uv PIP_CACHE_DIR=$work/pip
export MAVEN_OPTS=-Dmaven.repo.local=$work/maven
unset CIPHERCLOCK_CACHE CIPHERCLOCK_STORE

timed() {
  TIMEFORMAT="$1: %1R s"
  time ./reproduce >>"$work/log" 2>&1
}

timed "empty caches"
git clean -fdxq
export XDG_DATA_HOME=$work/other-data
timed "fresh clone, builds cached"
