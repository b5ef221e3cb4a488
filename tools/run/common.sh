# shellcheck shell=bash disable=SC2034
# What the scripts behind ./run have in common.

scripts=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
# shellcheck source=../common.sh
source "$scripts/../common.sh"

program=run
root=$(readlink -f "$scripts/../..")
build=$root/build
jobs=${GST_NPU_JOBS:-$(nproc)}

# The distribution's GStreamer bindings exist only for its own Python.
python=/usr/bin/python3
[[ -x $python ]] || python=python3

# With no network, pip would otherwise retry for minutes.
export PIP_RETRIES=${PIP_RETRIES:-1}

# Prints the entries of package lists, without comments.
read_lists() {
    sed -E 's/[[:space:]]*(#.*)?$//; /^$/d' "$@"
}

# Prints those of the Debian packages given that are installed.
installed_packages() {
    dpkg-query --show --showformat='${db:Status-Status} ${Package}\n' "$@" 2>/dev/null |
        sed -n 's/^installed //p' || true
}
