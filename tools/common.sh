# shellcheck shell=bash
# What all the scripts below tools/ have in common: messages, and the cache of what they install.

program=${0##*/}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/gst-npu

# ONNX Runtime 1.29 and later would report to its maker, also from inside other Python packages.
export ORT_DISABLE_TELEMETRY=1

say() {
    echo "$program: $*" >&2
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

# Usage: download_pinned_wheel PYTHON FOLDER NAME==VERSION SHA256 [PIP OPTION...]
# Prints the path of the wheel, which must be the first in the folder.
download_pinned_wheel() {
    local output files
    output=$("$1" -m pip download --quiet --disable-pip-version-check --no-deps \
        --only-binary=:all: --dest "$2" "${@:5}" "$3" 2>&1 </dev/null) ||
        fail "pip cannot download ${3/==/ } (is there a network?): ${output##*$'\n'}"
    files=("$2"/*.whl)
    sha256sum --check --status <<<"$4  ${files[0]}" 2>/dev/null ||
        fail "the downloaded ${3/==/ } does not have the pinned SHA-256"
    echo "${files[0]}"
}

# Prints the path of micromamba, mamba or conda. It fails if there is none.
find_conda() {
    type -P micromamba || type -P mamba || type -P conda
}

# Usage: provide_pytorch FOLDER REQUIREMENTS [COMMAND...]
# Makes FOLDER a Python 3.10 environment with PyTorch and the REQUIREMENTS file, unless it is one
# already. COMMAND completes a new one. PyTorch comes from conda-forge, because its wheel brings
# gigabytes of CUDA libraries.
provide_pytorch() (
    folder=$1 requirements=$2 installed=$1/requirements.txt
    cmp -s "$requirements" "$installed" && exit
    lock_cache "${folder##*/}"
    cmp -s "$requirements" "$installed" && exit

    conda=$(find_conda) || fail "micromamba, mamba or conda is needed to install Python 3.10 and PyTorch"
    say "setting up $folder, once"
    rm -rf "$folder"
    {
        "$conda" create -y -p "$folder" --override-channels -c conda-forge \
            python=3.10 pip 'pytorch=2.3.0=cpu_generic*' numpy=1.24 &&
            "$folder/bin/python" -I -m pip install --no-compile -r "$requirements"
    } >"$folder.log" 2>&1 || fail "cannot install the Python packages; see $folder.log"
    "${@:3}"
    cp "$requirements" "$installed"
)
