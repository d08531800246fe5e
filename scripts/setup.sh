# shellcheck shell=bash
# Sourced by the other scripts: moves to the repository's root, and installs what is missing.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 1

# shellcheck disable=SC2034 # for the scripts that source this one
java=${JAVA_HOME:+$JAVA_HOME/bin/}java

have() { command -v "$1" >/dev/null; }

fail() {
  echo "$0: $*" >&2
  exit 1
}

as_root() {
  if [[ $EUID -eq 0 ]]; then "$@"; else sudo "$@"; fi
}

# Where packages are unpacked.
PATH=$PWD/.tools/usr/bin:$PATH
LD_LIBRARY_PATH=$PWD/.tools/usr/lib/$(uname -m)-linux-gnu${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export LD_LIBRARY_PATH

# unpack_debian_package WHAT PACKAGE [APT_OPTION...]: with what it needs. Unlike installing, this takes no root and
# starts no service.
unpack_debian_package() {
  have apt-get || return 1
  echo "$1 is missing: unpacking the system's package into .tools." >&2
  local state=$PWD/.tools/apt package
  local apt=(apt-get -qq -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state" -o Debug::NoLocking=true
    -o "APT::Sandbox::User=$(id -un)" "${@:3}")
  mkdir -p "$state/lists/partial" "$state/archives/partial"
  "${apt[@]}" update >&2 &&
    "${apt[@]}" install -y --download-only --reinstall --no-install-recommends "$2" >&2 || return 1
  for package in "$state"/archives/*.deb; do
    dpkg --extract "$package" .tools && rm "$package" || return 1
  done
}

# install_package WHAT APT DNF OTHERS: the last three are the package's names.
install_package() {
  if have apt-get; then
    unpack_debian_package "$1" "$2" || fail "could not fetch $1: install it and try again"
    return
  fi
  echo "$1 is missing: installing it from the system's packages." >&2
  if have dnf; then
    as_root dnf install -y "$3"
  elif have apk; then
    as_root apk add "$4"
  elif have brew; then
    brew install "$4"
  else
    fail "found none of apt-get, dnf, apk and brew: install $1 and try again"
  fi >&2
}

have_redis() {
  local server
  for server in redis-server valkey-server; do
    have "$server" && [[ $("$server" --version) =~ v=([0-9]+) ]] && ((BASH_REMATCH[1] >= 7)) && return 0
  done
  return 1
}

install_redis() {
  install_package "Redis 7 or later" redis-tools redis redis
  # Debian's redis-server is a link to this program, which goes by the name that it is called under.
  if [[ -e .tools/usr/bin/redis-check-rdb ]]; then ln -sf redis-check-rdb .tools/usr/bin/redis-server; fi
  have_redis || fail "the system's Redis is older than 7: put a newer redis-server or valkey-server on PATH"
}

# Debian 12 has Valkey only among its backports, which come from the mirror that the system uses.
unpack_backported_valkey() {
  local release mirror
  release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  # shellcheck disable=SC2016 # apt's own placeholder
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $release" | sed -n 1p)
  { cat /etc/apt/sources.list 2>/dev/null || true; echo "deb $mirror $release-backports main"; } >.tools/apt/backports.list
  unpack_debian_package "Valkey" valkey-server -o "Dir::Etc::SourceList=$PWD/.tools/apt/backports.list"
}

need_valkey() {
  have valkey-server && return
  if have apt-get; then
    unpack_debian_package Valkey valkey-server || unpack_backported_valkey
  else
    install_package Valkey valkey-server valkey valkey
  fi
  have valkey-server || fail "could not fetch Valkey: put valkey-server on PATH"
}

need_redis() {
  if [[ ${TEST_REDIS_SERVER:-} == valkey-server ]]; then need_valkey; fi
  if [[ ${TEST_CONTAINERS:-} == true ]] || have_redis; then
    return
  fi
  if have docker && docker info >/dev/null 2>&1; then
    echo "Redis 7 or later is not on PATH: using a container." >&2
    if have redis-server; then export TEST_CONTAINERS=true; fi
    return
  fi
  install_redis
}

need_shellcheck() {
  have shellcheck || install_package shellcheck shellcheck ShellCheck shellcheck
}

# try_debian_packages WHAT PACKAGE...: fails, rather than ends the script, without apt-get or the right to use it.
try_debian_packages() {
  { have apt-get && as_root true 2>/dev/null; } || return 1
  echo "$1 is missing: installing it from the system's packages." >&2
  as_root apt-get update -qq >&2 &&
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${@:2}" >&2
}

# For the tests of the dashboard, of the collector's browser call and of docker/, which are skipped without them.
want_operations_tools() {
  { have chromium && have chromedriver; } || try_debian_packages Chromium chromium chromium-driver ||
    echo "Without chromium and chromedriver on PATH, the dashboard is not tested." >&2
  have firefox || have firefox-esr || try_debian_packages Firefox firefox-esr ||
    echo "Without firefox or firefox-esr on PATH, no event is sent from Firefox." >&2
  # Later releases keep promtool in a package of its own.
  { { have prometheus || unpack_debian_package Prometheus prometheus; } &&
    { have promtool || unpack_debian_package promtool promtool; }; } ||
    echo "Without prometheus and promtool on PATH, the alert rules and Grafana's queries are not tested." >&2
  have docker-compose || docker compose version >/dev/null 2>&1 || try_debian_packages Compose docker-compose ||
    echo "Without Compose, its file is not validated." >&2
}
