# shellcheck shell=bash
# What the scripts that fetch tools into the cache have in common.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/gst-npu

fail() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# Holds a lock on NAME until the script ends, so that parallel runs fetch once.
lock_cache() {
    if ! mkdir -p "$cache" 2>/dev/null || [[ ! -w $cache ]]; then
        fail "cannot write to $cache; set XDG_CACHE_HOME to a writable folder"
    fi
    exec 9>"$cache/$1.lock"
    flock 9
}

# Makes FOLDER a Python 3.10 environment with PyTorch and the REQUIREMENTS file.
# PyTorch comes from conda-forge, because its wheel brings gigabytes of CUDA libraries.
create_python() {
    local folder=$1 requirements=$2 conda
    conda=$(type -P micromamba mamba conda | head -n 1) || true
    [[ $conda ]] || fail "micromamba, mamba or conda is needed to install Python 3.10 and PyTorch"
    echo "${0##*/}: setting up $folder, once" >&2
    rm -rf "$folder"
    {
        "$conda" create -y -p "$folder" --override-channels -c conda-forge \
            python=3.10 pip 'pytorch=2.3.0=cpu_generic*' numpy=1.24 &&
            "$folder/bin/python" -I -m pip install --no-compile -r "$requirements"
    } >"$folder.log" 2>&1 || fail "cannot install the Python packages; see $folder.log"
}
