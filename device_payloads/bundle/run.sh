#!/bin/sh
# Measures on this device, with no computer attached: sh run.sh [again [FOLDER]]
# If it is stopped or killed, run it again and it goes on where it was. With `again`, it also
# measures anew if it had finished. Each measurement is one file, in FOLDER or else in results/.
set -u
# adb's shell hangs up on its programs when the cable is pulled, and closes their output.
trap '' HUP PIPE
cd "$(dirname "$0")" || exit 1
# Sets BUNDLE, RUNNER, ABI and ESTIMATE.
# shellcheck disable=SC1091
. ./bundle.txt
KILLED=137
SIGSYS=159
FORBIDDEN="Android ended it with SIGSYS, for a system call that apps may not make.
Run the bundle from adb's shell, which has no such filter, and please report this."
JAVA_MIN_SDK=26
SWITCHES="docs/phones.md names the switch that allows it."

fail() {
  echo "$*" >&2
  exit 1
}

# The same folders as over adb and ssh, so that the device keeps its identity.
root=/data/local/tmp/cipherclock
{ [ -d "${root%/*}" ] && mkdir -p "$root" 2>/dev/null && [ -w "$root" ]; } || root=$HOME/.cipherclock
job=jobs/bundle-$BUNDLE
folder=${2:-$PWD/results}
{ mkdir -p "$root/payload" "$root/$job" "$folder" && [ -w "$folder" ]; } ||
  fail "$folder: you may not write there, or in $root. Choose another place."

# Copied, because shared storage does not let programs run.
for file in payload/*; do
  cmp -s "$file" "$root/$file" && continue
  mode=555
  case $file in *.*) mode=444 ;; esac
  { rm -f "$root/$file" && cp "$file" "$root/$file" && chmod $mode "$root/$file"; } ||
    fail "$root: the payload does not fit. Free some space and run this again."
done

runner=$root/${RUNNER:?}
"$runner" "$root" describe >/dev/null
case $? in
  0) ;;
  "$SIGSYS") fail "$FORBIDDEN" ;;
  *) fail "This bundle, for $ABI, does not run here. Make one with this device's --abi." \
    "Termux from Google Play cannot run it at all: use the one from F-Droid." ;;
esac
# A second script would undo the first one's settings, and uninstall its apps.
case $("$runner" "$root" poll "$job" 0 | head -n 1) in
  *" idle "*) ;;
  *) fail "It is measuring already, and will put its result in $folder." ;;
esac
named=$folder/$(cat "$root/id")-$BUNDLE
if [ "${1:-}" != again ] && [ ! -f "$root/$job/journal.jsonl" ] &&
  earlier=$(grep -l '"record":"end"' "$named"-*.jsonl 2>/dev/null); then
  rm -rf "${root:?}/$job"
  echo "Already finished: $earlier"
  echo "To measure once more: sh run.sh again"
  exit 0
fi

sdk=$(/system/bin/getprop ro.build.version.sdk 2>/dev/null)
steps=linux
[ "${sdk:-0}" -eq 0 ] || steps=old-android
[ "${sdk:-0}" -lt $JAVA_MIN_SDK ] || steps=android
# Each measurement draws its seed, which names it and decides the order of its launches.
if [ ! -f "$root/$job/journal.jsonl" ]; then
  seed=$(od -An -N4 -tu4 /dev/urandom) || exit 1
  "$runner" "$root" shuffle "$seed" <"steps/$steps" >"$root/$job/steps" || exit 1
fi
# The first line ends with the seed.
read -r heading <"$root/$job/steps"
results=$named-${heading##*:}.jsonl

android() {
  for script in payload/*-android.sh; do
    [ $steps != android ] || [ ! -f "$script" ] || sh "$root/$script" "$@" || return
  done
}
# Each launch of a refused app tries again and does not start, which costs no other series.
for apk in payload/*.apk; do
  [ ! -f "$apk" ] || android install "$apk" || echo "Its series are left out. $SWITCHES" >&2
done

change() {
  [ $steps = linux ] || sh "$root/changes.sh" "$1"
}
{ rm -f "$root/changes.sh" && cp changes.sh "$root"; } || exit 1

echo "Measuring, for about $ESTIMATE."
# The job does this too, but not when it resumes.
change awake >/dev/null || echo "It refused to be held awake, and may sleep. $SWITCHES" >&2
# Ctrl-C ends the runner; this script stays to save what there is.
trap : INT TERM
status=$KILLED
while [ $status = $KILLED ]; do
  "$runner" "$root" run "$job"
  status=$?
done
change restore | grep stuck >&2
android uninstall
[ $status != $SIGSYS ] || echo "$FORBIDDEN" >&2

# Whole lines only: the last may have been cut short.
{ grep '}$' "$root/$job/journal.jsonl" >"$results.new" && mv "$results.new" "$results"; } ||
  fail "$results: cannot be written. Free some space and run this again."
if [ $status != 0 ]; then
  [ $status = $SIGSYS ] || echo "Stopped. Run this again to go on." >&2
  exit $status
fi
rm -rf "${root:?}/$job"
# For unpack.sh, which then removes this folder.
touch finished
! grep -q -e '"status":"failed"' -e '"outcome":"[chku]' "$results" || status=1
[ $status = 0 ] || echo "Some cases failed or did not start. The result says why." >&2
echo "Finished. Send back this one file, for \`cipherclock analyze\` or imports in params.yaml:"
echo "$results"
exit $status
