# Starts the Java harness on Android. It works in the runner's root, with the launch line as its input.
#   android.sh app_process FILE...   run pushed dex files, with any JNI library or aar's natives
#   android.sh apk [APK]             run an app, installing it first if need be
#   android.sh install APK...
#   android.sh uninstall
# shellcheck shell=sh

# To the runner, this status means that nothing was tried, so nothing has failed.
UNSTARTED=127

# Linux allows an argument 128 KiB.
PART_BYTES=16000

# answer STATUS REASON [DONE]: answers, as the harness would, for the cases of $line that are left.
answer() {
  skip=${line#skip=}
  skip=$((${skip%% *} + ${3:-0}))
  for word in $line; do
    case $word in
      case=*) size=${word#case=} ;;
      primer=0)
        skip=$((skip - 1))
        [ "$skip" -ge 0 ] || echo "{\"size_bytes\":$size,\"status\":\"$1\",\"reason\":\"$2\"}"
        ;;
    esac
  done
  exit 0
}

unsupported() {
  read -r line
  answer unsupported "$1"
}

may_install() {
  case $(id -u) in 0 | 2000) command -v pm >/dev/null ;; *) false ;; esac
}

# Sets $package. The file installed/PACKAGE says which APK is installed, and how it was compiled.
install() {
  package=${1##*-}
  package=cipherclock.${package%.apk}
  if [ -f "installed/$package" ]; then
    read -r installed compilation <"installed/$package"
    [ "$installed" != "$1" ] || return 0
  fi
  mkdir -p installed && : >"installed/$package"
  pm uninstall "$package" >/dev/null 2>&1
  answer=$(pm install "$PWD/$1" 2>&1)
  case $answer in *Success*) ;; *)
    echo "$package was not installed: $answer" >&2
    exit $UNSTARTED
    ;;
  esac
  case $(cmd package compile -m speed -f "$package" 2>&1) in
    *Success*) compilation=aot-speed ;;
    *) compilation=jit ;;
  esac
  echo "$1 $compilation" >"installed/$package"
}

run_apk() {
  [ $# = 1 ] || unsupported "the computer that built this payload lacked aapt, zipalign or apksigner"
  may_install || unsupported "an APK can be installed only from adb's shell"
  read -r line
  install "$1" </dev/null
  while read -r name value; do
    [ "$name" != Cpus_allowed: ] || cpus=${value##*,}
  done </proc/$$/status
  am force-stop "$package"
  # The app is no child of ours. So that it ends even if the runner kills this script, it is
  # stopped from another session, as soon as `am` is gone.
  # shellcheck disable=SC2016
  instrument | setsid sh -c 'trap "" TERM; tee app.out; am force-stop "$0" >/dev/null' "$package"
  ending=$(grep '^INSTRUMENTATION_' app.out)
  finished=$(grep -c '^{"size_bytes".*}$' app.out)
  rm app.out
  explain_ending
}

instrument() {
  set -- -e cpus "$cpus" -e compilation "$compilation"
  number=0
  part=
  for word in $line; do
    # An app does not start in this folder, where a suite's own files are.
    case $word in file=payload/*) word=file=$PWD/${word#file=} ;; esac
    part="$part $word"
    if [ ${#part} -gt $PART_BYTES ]; then
      set -- "$@" -e "line$number" "$part"
      number=$((number + 1))
      part=
    fi
  done
  am instrument -w "$@" -e "line$number" "$part " "$package/cipherclock.Instrumented"
}

# `am instrument` ends with status 0 even if the app has died.
explain_ending() {
  case $ending in
    *"_CODE: -1"*) exit 0 ;;
    # With no more said, the system has killed it. The runner then tries again.
    *"shortMsg=Process crashed"*) kill -9 $$ ;;
    *"_RESULT: "*)
      words=$(echo "$ending" | grep -E ': (error|longMsg|shortMsg)=' | head -n 1)
      answer failed "the app ended early: $(echo "${words#*=}" | sed 's/["\\]//g')" "$finished"
      ;;
  esac
  exit $UNSTARTED
}

# Makes the folder TAR.d in one step, so that no launch meets half of it.
unpack() {
  [ -d "$1.d" ] || { mkdir -p "$1.$$" && tar xof "$1" -C "$1.$$" && mv "$1.$$" "$1.d"; }
}

run_dex() {
  [ -x /system/bin/app_process ] || unsupported "the device has no Android runtime"
  CLASSPATH=
  natives=
  for file in "$@"; do
    case $file in
      *.so) natives=-Dcipherclock.jni=$PWD/$file ;;
      *.tar)
        unpack "$file" || exit $UNSTARTED
        # Before Android 10, the system's own classes find their libraries by this path too.
        case $(getprop ro.product.cpu.abi) in *64*) system=lib64 ;; *) system=lib ;; esac
        natives=-Djava.library.path=$PWD/$file.d:/system/$system
        ;;
      *) CLASSPATH=$CLASSPATH${CLASSPATH:+:}$PWD/$file ;;
    esac
  done
  export CLASSPATH
  # Termux sets these for its own programs, and they break the system's.
  unset LD_PRELOAD LD_LIBRARY_PATH
  exec /system/bin/app_process -Xusejit:true ${natives:+"$natives"} / cipherclock.Android
}

uninstall() {
  rm -f app.out
  set +f
  for marker in installed/*; do
    [ -f "$marker" ] || continue
    pm uninstall "${marker#installed/}" >/dev/null 2>&1
    rm "$marker"
  done
}

# The launch line is split into words, and none is a pattern.
set -f
command=$1
shift
cd "${0%/*}/.." || exit $UNSTARTED
case $command in
  app_process) run_dex "$@" ;;
  apk) run_apk "$@" ;;
  install) if may_install; then for apk in "$@"; do install "$apk"; done; fi ;;
  uninstall) uninstall ;;
esac
