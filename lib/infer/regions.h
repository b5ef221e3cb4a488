#pragma once

#include "base/parse.h"
#include "model/frame_outputs.h"
#include "results/leads.h"
#include "results/object_memory.h"

namespace npu {

enum class RegionSource { Frame, Objects, Tiles, Rectangles };

inline constexpr Choice<RegionSource> kRegionSources[] = {{"frame", RegionSource::Frame},
                                                          {"objects", RegionSource::Objects},
                                                          {"tiles", RegionSource::Tiles},
                                                          {"rectangles", RegionSource::Rectangles}};

/// The most regions in a frame. The outputs of all of them are in memory at once.
inline constexpr int kMaxRegions = 1024;

/// Which pieces of each frame a model sees.
struct RegionSettings {
    RegionSource source = RegionSource::Frame;

    std::vector<std::string> classes; ///< Labels or numbers; empty for all.
    int min_size = 0;
    float margin = 0; ///< Of the box's size, on each side.
    int max_objects = 64;
    std::chrono::milliseconds refresh{1000};
    /// Set if the model's embeddings, should it give any, go to a tracker. One for each stream.
    std::function<FindLeads()> new_scout;

    std::optional<Size> tile_size; ///< The model's input, if unset.
    float tile_overlap = 0.2F;

    std::vector<Region> rectangles;
};

/// Reads "x,y,width,height" or "name=x,y,width,height", between semicolons.
std::vector<Region> parse_rectangles(std::string_view text);

/// The whole picture, and equal tiles that cover it if it is larger than one.
std::vector<Region> cut_into_tiles(const Size& picture, const Size& tile, float overlap);

/// `margin` is a share of the box's size, on each side. The area is empty if the object is outside.
Region region_around(const Object& object, float margin, const Size& picture);

/// Finds the regions of each frame of one stream.
class RegionFinder {
public:
    struct Model {
        Size input;
        float context = 0; ///< Its own margin.
        bool gives_embeddings = false;
    };

    struct Found {
        std::vector<Region> regions;
        int dropped = 0;
    };

    /// The caller must infer what it gets, for those objects are then left out for a while.
    Found find(const RegionSettings& settings, const SourceFrame& frame, const Model& model,
               const Results* earlier);

private:
    Found around_objects(const RegionSettings& settings, const SourceFrame& frame,
                         const Results& earlier, const Model& model);
    std::optional<Leads> scout(const RegionSettings& settings, const SourceFrame& frame,
                               const Results& earlier);

    ObjectMemory<std::chrono::nanoseconds> inferred_at_;
    ObjectMemory<std::chrono::nanoseconds> course_inferred_at_;
    FindLeads find_leads_;
    bool has_checked_classes_ = false;
};

} // namespace npu
