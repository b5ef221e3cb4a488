#pragma once

#include <optional>

#include <gst/video/video.h>
#include <gtest/gtest.h>

#include "base/handles.h"
#include "npu/results.h"

namespace npu::test {

using gst::MiniRef;
using gst::Ref;

/// A bright rectangle on a dark ground. It is painted by GStreamer's tables of formats and
/// matrices, so that it checks the library's.
struct Scene {
    std::string format = "NV12";
    Size size{320, 240};
    Rect object{80, 60, 120, 100};
    std::string more_caps{};
    std::array<float, 3> color{240, 240, 240};
    int padding = 0; ///< Bright pixels around each plane, which a GstVideoMeta describes.
    std::optional<Rect> crop{};

    /// Scenes of nearby numbers have their objects far apart.
    static Scene numbered(int number);

    MiniRef<GstCaps> caps() const;
    MiniRef<GstBuffer> paint() const;
};

/// A frame as it reached a sink.
struct Frame {
    std::shared_ptr<GstBuffer> buffer;
    GstVideoInfo info;

    Results results() const;
    std::vector<Object> objects() const { return results().objects; }
    /// Around all that an overlay has drawn on a scene of greys, in stored pixels.
    Box drawn_area() const;
};

testing::AssertionResult lies_on(const Box& box, const Rect& object, float tolerance);
/// The default tolerance is a pixel of the scripted model's input, for the default scene.
testing::AssertionResult has_box_on(const Frame& frame, const Rect& object, float tolerance = 2.5F);
/// Whether these are the numbered scenes from 0, in order and each with its own box.
testing::AssertionResult are_numbered(const std::vector<Frame>& frames, int count,
                                      float tolerance = 2.5F);

} // namespace npu::test
