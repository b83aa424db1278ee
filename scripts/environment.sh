# Sourced by ./reproduce, ./lab and ./check, in the project's folder: makes the environment if it is
# missing or stale, and activates it.
# shellcheck shell=sh

UV_VERSION=0.13.15

fail() {
  printf '%s\n' "$*" >&2
  exit 1
}

# Payloads are Linux programs. Any other Unix can still plan and build for phones, and drive them.
check_system() {
  system="$(uname -s) on $(uname -m)"
  case $system in
    Linux*x86_64 | Linux*aarch64 | Linux*armv[78]*) return ;;
    MINGW* | MSYS* | CYGWIN*)
      fail "$system: cipherclock does not run on Windows itself. Use WSL; docs/phones.md shows how."
      ;;
  esac
  # Without a list of targets, the host is the target.
  # shellcheck disable=SC2015
  sed 's/#.*//' params.yaml 2>/dev/null | grep -q 'targets:' &&
    ! sed 's/#.*//' params.yaml | grep -Eiq '(targets:(.*[^a-z:/-])?|^ *- +["'\'']?)host([^a-z0-9.:-]|$)' ||
    fail "params.yaml: the target host must be Linux on ARM or x86-64, and this is $system." \
      "To measure phones from here, set \`targets: [adb]\`. Nothing was installed."
}

find_python() {
  for candidate in python3 python3.11 python3.12 python3.13 python3.14; do
    if "$candidate" -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$candidate"
      return
    fi
  done
}

# A prebuilt payload needs no compiler, and a study with no targets no build.
needs_build_tools() {
  ! grep -Eq '^ +(path: *["'\'']?[^ "'\''#]|targets: *\[ *\])' params.yaml 2>/dev/null
}

missing_tools() {
  [ -x .venv/bin/python ] || [ -n "$(find_python)" ] || printf ' %s,' 'Python 3.11 or newer with venv'
  needs_build_tools || return 0
  command -v javac >/dev/null || printf ' %s,' 'a JDK (17 or newer)'
  command -v mvn >/dev/null || printf ' %s,' 'Maven'
  # Fetching one crate without its dependencies takes `cargo info`.
  cargo info --help >/dev/null 2>&1 || printf ' %s,' 'cargo (1.82 or newer)'
  # Minimal systems have a perl without the modules that OpenSSL's build uses.
  perl -MFindBin -MIPC::Cmd -e 1 2>/dev/null || printf ' %s,' 'Perl'
  command -v make >/dev/null || printf ' %s,' 'make'
}

use_conda_tools() {
  PATH="$PWD/.tools/bin:$PATH" JAVA_HOME="$PWD/.tools/lib/jvm"
  export PATH JAVA_HOME
}

install_tools() {
  missing=$(missing_tools)
  [ -n "$missing" ] || return 0
  echo "Missing:${missing%,}." >&2
  if command -v micromamba >/dev/null; then
    rm -rf .tools
    micromamba create --yes --quiet --prefix "$PWD/.tools" --file environment.yml >&2
  elif command -v conda >/dev/null; then
    rm -rf .tools
    conda env create --quiet --prefix "$PWD/.tools" --file environment.yml >&2
  else
    fail "Install that, or else micromamba or conda, with which this script gets it all from" \
      "environment.yml. Then run it again."
  fi || fail "environment.yml: the tools could not be installed. Check the network and run again."
  touch .tools/complete
  use_conda_tools
}

install_packages() {
  # A moved checkout needs a new environment too, since its scripts hold their own path.
  wanted=$({ pwd -P && cat requirements.txt pyproject.toml; } | cksum)
  [ "$(cat .venv/installed 2>/dev/null)" != "$wanted" ] || return 0
  echo "Installing the pinned Python packages into .venv" >&2
  # Compiled now, or every DVC command would start three times slower.
  # shellcheck disable=SC2015
  { .venv/bin/pip --version >/dev/null 2>&1 || "$(find_python)" -m venv --clear .venv; } &&
    .venv/bin/pip install --quiet --disable-pip-version-check "uv==$UV_VERSION" &&
    .venv/bin/uv pip install --quiet --python .venv --compile-bytecode -r requirements.txt &&
    .venv/bin/uv pip install --quiet --python .venv --no-deps --no-build-isolation --editable . ||
    fail ".venv: the packages could not be installed. Check the network and run again."
  echo "$wanted" >.venv/installed
}

# JupyterLab is large, and the pipeline does not need it.
install_lab() {
  .venv/bin/uv pip install --quiet --python .venv -r requirements.txt -r requirements-lab.txt ||
    fail ".venv: JupyterLab could not be installed. Check the network and run again."
}

check_system
[ ! -e .tools/complete ] || use_conda_tools
install_tools
install_packages
VIRTUAL_ENV="$PWD/.venv" PATH="$PWD/.venv/bin:$PATH"
export VIRTUAL_ENV PATH
# The command is started many times, and some systems tell Python to cache nothing.
python -m compileall -q analysis pipelines >/dev/null || true
