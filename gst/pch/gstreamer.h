// Precompiled.

#include <gst/gst.h>
#include <gst/video/video.h>

#include "pch/library.h"
