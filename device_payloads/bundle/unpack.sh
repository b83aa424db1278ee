#!/bin/sh
# Measures cryptography on this device, with no computer attached: sh THIS-FILE [FOLDER]
# It ends with one file to send back, in FOLDER or else in cipherclock-results.
# If it is stopped or killed, run it again and it goes on. If it had finished, it measures anew.
#
# A .tar.gz follows this script. Its folder licences has the terms of the programs in it:
#   tail -n +@LINE@ THIS-FILE | tar xzf - licences
set -u
trap '' HUP PIPE

fail() {
  echo "$*" >&2
  exit 1
}

archive() {
  tail -n +@LINE@ <"$0"
}

# It only has to find damage, and old phones have no sha256sum.
case $(archive 2>/dev/null | md5sum) in
  @MD5@*) ;;
  *) fail "This script is not whole. Copy it again as a binary file, and run: sh FILE" ;;
esac
home=/data/local/tmp
[ -w $home ] || home=$HOME
results=${1:-$home/cipherclock-results}
case $results in /*) ;; *) results=$PWD/$results ;; esac

# It gets this name only when it is whole.
folder=$home/.cipherclock-unpacked-@MD5@
if [ ! -d "$folder" ]; then
  rm -rf "$folder.new"
  { mkdir "$folder.new" && archive | tar xzf - -C "$folder.new" && mv "$folder.new" "$folder"; } ||
    fail "$home: the bundle cannot be unpacked there. Free some space and run this again."
fi
# Ctrl-C ends the runner; this script stays until run.sh has saved what there is.
trap : INT TERM
sh "$folder/run.sh" again "$results"
status=$?
[ ! -e "$folder/finished" ] || { mv "$folder" "$folder.new" && rm -rf "$folder.new"; }
exit $status
