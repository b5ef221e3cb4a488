#!/bin/sh
# Reads number plates, and prints the results as JSON Lines. The second model finds each plate's
# corners, by which the third gets it straight. Five readings a second vote on each track's text.
set -eu

[ $# -ge 4 ] || { echo "Usage: $0 DETECTOR CORNERS READER VIDEO [SINK...]" >&2 && exit 2; }
detector=$1 corners=$2 reader=$3 video=$4
shift 4
[ $# -gt 0 ] || set -- autovideosink

exec gst-launch-1.0 -q filesrc location="$video" ! decodebin \
    ! npudetect model="$detector" ! nputrack \
    ! npudetect model="$corners" regions=objects refresh=200 \
    ! npudetect model="$reader" regions=objects refresh=200 align=corners \
    ! npupublish location=/dev/stdout \
    ! npuoverlay ! videoconvert ! "$@"
