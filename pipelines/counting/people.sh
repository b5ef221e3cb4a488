#!/bin/sh
# Counts people in zones, draws them with their trails, and prints the events as JSON Lines.
# MODEL is any detector with the label "person". campus.ini has zones for opencv-doc's vtest.avi.
set -eu

if [ $# -lt 3 ]; then
    echo "Usage: $0 MODEL VIDEO ZONES [SINK...]" >&2
    exit 2
fi
model=$1 video=$2 zones=$3
shift 3
[ $# -gt 0 ] || set -- autovideosink

exec gst-launch-1.0 -q filesrc location="$video" ! decodebin \
    ! npudetect model="$model" interval=2 classes=person \
    ! nputrack ! npuzones location="$zones" \
    ! npupublish events-only=true location=- \
    ! npuoverlay ! videoconvert ! "$@"
