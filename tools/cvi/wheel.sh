# shellcheck shell=bash
# The pinned wheel that holds Sophgo's compiler and simulator. Needs common.sh.

wheel_version=1.30.2
wheel_sha256=542807361c9eeb0777a7bd35e501d8c71cce767e4bce021a3cb3a7c25c35f909

# The wheel is tagged "any", so pip would not refuse another machine.
require_x86_64() {
    [[ $(uname -sm) == "Linux x86_64" ]] ||
        fail "Sophgo's tools run only on x86-64 Linux, and this is $(uname -sm)"
}

# Downloads the wheel into FOLDER with the pip of PYTHON and prints the file's path.
download_wheel() {
    download_pinned_wheel "$1" "$2" "tpu_mlir==$wheel_version" "$wheel_sha256" --python-version 3.10
}
