# What a page's examples run in. $exchange is a directory that ExampleShell reads too.
set -eo pipefail
exec 3>&1 4<&0 </dev/null

# Has the test's JVM make the call, as a JVM for each would take minutes.
tally() {
    local status
    printf '%s\0' "$@" >"$exchange/args"
    env -0 >"$exchange/env"
    if [[ " $* " == *" - "* ]]; then cat; fi >"$exchange/in"
    echo "${mode:-wait}" >&3
    read -r status <&4
    cat "$exchange/out"
    cat "$exchange/err" >&2
    return "$status"
}

# A reader is slower than a script, so a server that was just started gets time.
curl() {
    command curl --disable --noproxy '*' "${on_http_error:---fail}" --silent --show-error --retry 60 --retry-delay 1 --retry-connrefused "$@"
}
