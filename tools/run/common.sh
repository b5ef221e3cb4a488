# shellcheck shell=bash disable=SC2034
# What the scripts behind ./run have in common.

scripts=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
root=$(readlink -f "$scripts/../..")
build=$root/build
cache=${XDG_CACHE_HOME:-$HOME/.cache}/gst-npu
jobs=${GST_NPU_JOBS:-$(nproc)}

# The distribution's GStreamer bindings exist only for its own Python.
python=/usr/bin/python3
[[ -x $python ]] || python=python3

# With no network, pip would otherwise retry for minutes.
export PIP_RETRIES=${PIP_RETRIES:-1}

say() {
    echo "run: $*" >&2
}

fail() {
    say "$@"
    exit 1
}

# Holds a lock on NAME until the script ends, so that parallel runs install once.
lock_cache() {
    if ! mkdir -p "$cache" 2>/dev/null || [[ ! -w $cache ]]; then
        fail "cannot write to $cache; set XDG_CACHE_HOME to a writable folder"
    fi
    exec 9>"$cache/$1.lock"
    flock 9
}

# Prints the entries of package lists, without comments.
read_lists() {
    sed -E 's/[[:space:]]*(#.*)?$//; /^$/d' "$@"
}

# Prints those of the Debian packages given that are installed.
installed_packages() {
    dpkg-query --show --showformat='${db:Status-Status} ${Package}\n' "$@" 2>/dev/null |
        sed -n 's/^installed //p' || true
}
