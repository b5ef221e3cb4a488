#!/bin/sh
# Draws what AMD's pruned ADAS YOLOv3 finds in a video, and prints it as JSON Lines.
# The model is its .xmodel or its DNNDK .elf: the line is the same for both.
set -eu

if [ $# -lt 2 ]; then
    echo "Usage: $0 MODEL VIDEO [SINK...]" >&2
    exit 2
fi
model=$1 video=$2
shift 2
[ $# -gt 0 ] || set -- autovideosink

# Five for each of the four heads, finest first.
anchors="5.5,7 8,17 14,11 13,29 24,17
    18,46 33,29 47,23 28,68 52,42
    76,37 40,97 74,64 105,63 66,131
    123,100 167,83 98,174 165,158 347,98"

exec gst-launch-1.0 -q filesrc location="$video" ! decodebin \
    ! npupreprocess resize=darknet-letterbox \
    ! npuinfer model="$model" family=yolov3 anchors="$(printf %s "$anchors" | tr -s '\n ' ,)" \
    labels="$(dirname "$0")/vehicles.txt" \
    ! npuyolodecode score-threshold=0.5 iou-threshold=0.3 \
    ! npupublish location=/dev/stdout \
    ! npuoverlay ! videoconvert ! "$@"
