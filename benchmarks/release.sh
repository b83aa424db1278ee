#!/bin/bash
# Times a new study on this host from the wheels in the folder $1, with an empty cache and no build
# tool, in the empty folder $2. With a third argument, it stops as soon as measuring has begun.
set -euo pipefail
release=$(realpath "$1") work=$(realpath "$2")
python3 -m venv "$work/environment"
"$work/environment/bin/pip" install --quiet "$release"/*.whl
for tool in cat chmod env java ls mkdir mv rm sh sha256sum sleep uname; do
  ln -s "$(command -v $tool)" "$work/environment/bin"
done
export PATH=$work/environment/bin XDG_CACHE_HOME=$work/cache XDG_DATA_HOME=$work/data
unset CIPHERCLOCK_CACHE CIPHERCLOCK_STORE PYTHONPATH

SECONDS=0
cipherclock init "$work/study" 2>"$work/log"
cd "$work/study"
# In a process group of its own, which Ctrl-C can be sent to.
set -m
dvc repro >>"$work/log" 2>&1 &
until compgen -G "$work/data/cipherclock/host-*/jobs/*/journal.jsonl" >/dev/null; do
  kill -0 $! || exit 1
  sleep 0.2
done
echo "measuring began: $SECONDS s"
if [ $# -gt 2 ]; then
  kill -INT -- -$!
  wait $! || exit 0
fi
wait $!
echo "the report: $SECONDS s"
