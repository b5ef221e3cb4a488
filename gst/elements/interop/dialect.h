#pragma once

#include <map>
#include <memory>

#include <gst/gst.h>

#include "base/parse.h"
#include "npu/results.h"

namespace npu::gst {

/// A kind of metadata in which other plugins speak of objects. Its boxes are in the buffer's stored
/// pixels, also in the results that pass through here. Buffers must be writable.
class Dialect {
public:
    enum class Kind { Regions, Analytics };

    virtual ~Dialect() = default;

    virtual void write(GstBuffer* frame, const Results& results) = 0;

    /// Removes the metadata from the frame and returns what it said, or nothing if there is none.
    /// A class that it gives no number has kNoClassId.
    virtual std::optional<Results> take(GstBuffer* frame) = 0;
};

inline constexpr int kNoClassId = -1;

inline constexpr Choice<Dialect::Kind> kDialects[] = {{"roi", Dialect::Kind::Regions},
                                                      {"analytics", Dialect::Kind::Analytics}};

std::unique_ptr<Dialect> make_regions_dialect();
/// Null in a build without GstAnalytics.
std::unique_ptr<Dialect> make_analytics_dialect();

/// The one chosen, or else all that this build has, the richer first.
std::vector<std::unique_ptr<Dialect>> make_dialects(std::optional<Dialect::Kind> chosen);

/// The nearest whole pixels, and at least one.
Rect whole_pixels(const Box& box);
Box box_at(float x, float y, float width, float height);
std::string label_of(const char* text);
std::string label_of(GQuark quark);

/// An object as a flat list gives it.
struct ListedObject {
    Object object;
    std::optional<int64_t> parent{};
};

/// Puts each object into its parent. One whose parent is not earlier in the list stays outside.
std::vector<Object> nest(std::map<int64_t, ListedObject> by_id);

} // namespace npu::gst
