#!/bin/sh
# Counts people as people.sh does, but tells them apart by their looks, so that an id outlasts an
# occlusion. EMBEDDER is a re-identification model that takes ImageNet's normalisation, such as
# OSNet. It sees only those whose boxes leave doubt, and the others once a second.
set -eu

if [ $# -lt 4 ]; then
    echo "Usage: $0 DETECTOR EMBEDDER VIDEO ZONES [SINK...]" >&2
    exit 2
fi
detector=$1 embedder=$2 video=$3 zones=$4
shift 4
[ $# -gt 0 ] || set -- autovideosink

exec gst-launch-1.0 -q filesrc location="$video" ! decodebin \
    ! npudetect model="$detector" classes=person \
    ! npupreprocess region-classes=person resize=stretch \
    mean=123.675,116.28,103.53 scale=1/58.395,1/57.12,1/57.375 \
    ! npuinfer model="$embedder" ! npuembeddecode \
    ! nputrack ! npuzones location="$zones" max-age=8000 \
    ! npupublish events-only=true location=- \
    ! npuoverlay ! videoconvert ! "$@"
