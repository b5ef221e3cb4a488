#!/bin/sh
# Names each face from a gallery, and prints the results as JSON Lines. Make the gallery with:
#   gst-npu gallery EMBEDDER FOLDER GALLERY --detector DETECTOR
set -eu

[ $# -ge 4 ] || { echo "Usage: $0 DETECTOR EMBEDDER GALLERY VIDEO [SINK...]" >&2 && exit 2; }
detector=$1 embedder=$2 gallery=$3 video=$4
shift 4
[ $# -gt 0 ] || set -- autovideosink

exec gst-launch-1.0 -q filesrc location="$video" ! decodebin \
    ! npudetect model="$detector" ! nputrack \
    ! npudetect model="$embedder" regions=objects align=face \
    ! npumatch gallery="$gallery" \
    ! npupublish location=/dev/stdout \
    ! npuoverlay ! videoconvert ! "$@"
