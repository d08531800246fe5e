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

# install_package WHAT APT DNF OTHERS: the last three are the package's names.
install_package() {
  echo "$1 is missing: installing it from the system's packages." >&2
  if have apt-get; then
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$2"
  elif have dnf; then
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
  if have apt-get && ! have redis-server; then
    # Debian's redis-server package would leave a service running. It only links to this program from redis-tools.
    have redis-check-rdb || install_package "Redis" redis-tools redis redis
    mkdir -p .tools
    ln -sf "$(command -v redis-check-rdb)" .tools/redis-server
    PATH=$PWD/.tools:$PATH
  else
    install_package "Redis 7 or later" redis-server redis redis
  fi
  have_redis || fail "the system's Redis is older than 7: put a newer redis-server or valkey-server on PATH"
}

need_redis() {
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

# Installing the package would leave a service running, so it is only unpacked, which needs no root.
unpack_prometheus() {
  have apt-get || return 1
  echo "Prometheus is missing: unpacking the system's package into .tools." >&2
  mkdir -p .tools/prometheus
  (
    cd .tools/prometheus || exit 1
    apt-get download -qq prometheus || { as_root apt-get update -qq && apt-get download -qq prometheus; } || exit 1
    # Later releases keep promtool in a package of its own.
    apt-get download -qq promtool 2>/dev/null || true
    for package in ./*.deb; do dpkg --extract "$package" . && rm "$package"; done
  ) >&2
}

# For the tests of the dashboard and of docker/, which are skipped without them.
want_operations_tools() {
  PATH=$PATH:$PWD/.tools/prometheus/usr/bin
  { have chromium && have chromedriver; } || try_debian_packages Chromium chromium chromium-driver ||
    echo "Without chromium and chromedriver on PATH, the dashboard is not tested." >&2
  { have prometheus && have promtool; } || unpack_prometheus ||
    echo "Without prometheus and promtool on PATH, the alert rules and Grafana's queries are not tested." >&2
  have docker-compose || docker compose version >/dev/null 2>&1 || try_debian_packages Compose docker-compose ||
    echo "Without Compose, its file is not validated." >&2
}
