#!/bin/sh
# Pixelates the objects of some classes in a video, such as person,car, and draws no boxes.
set -eu

[ $# -ge 3 ] || { echo "Usage: $0 MODEL CLASSES VIDEO [SINK...]" >&2 && exit 2; }
model=$1 classes=$2 video=$3
shift 3
[ $# -gt 0 ] || set -- autovideosink

# Only jpegparse reads which way up a photo is, and decodebin need not use it.
parser=
if [ -f "$video" ] && [ "$(od -An -N2 -tx1 <"$video" | tr -d ' ')" = ffd8 ]; then
    parser=jpegparse
fi

# Most sinks and muxers ignore the orientation tag, so the pixels themselves are turned.
exec gst-launch-1.0 -q filesrc location="$video" ! ${parser:+"$parser" "!"} decodebin \
    ! videoconvert ! videoflip video-direction=auto ! npudetect model="$model" \
    ! npuoverlay pixelate="${classes:?}" show-boxes=false mask-opacity=0 ! videoconvert ! "$@"
