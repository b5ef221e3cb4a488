// What is drawn on a frame that its viewer turns.

#include "scene.h"
#include "support/checks.h"
#include "support/turns.h"

namespace npu::test {
namespace {

constexpr Size kViewed{200, 120};

/// Text in every place that it can have, and a plot.
Results results_for(const Turn& turn) {
    Results results = one_object(turn.inverse().of(Box{40, 60, 120, 100}, kViewed));
    results.classes = {{3, "rain", 0.7F}};
    results.histograms = {{"y", {1, 5, 2}}};
    return results;
}

TEST(TurnedFrame, LooksToItsViewerAsAnUprightOneDoes) {
    const Overlay::Status status{{"fps", "25.0"}};
    for (const FormatInfo& format : pixel_formats()) {
        const Scene upright(format.format, kViewed);
        Overlay overlay;
        overlay.draw(upright.image(), upright.whole(), results_for({}), status);
        // Turned on its side, 4:2:2 shares its chroma along the other axis.
        const bool is_422 = format.components[1].shift_x != format.components[1].shift_y;

        for (const auto& [tag, turn] : kTurns) {
            SCOPED_TRACE(concat(format.name, ' ', tag));
            const Scene stored(format.format, turn.of(kViewed));
            overlay.draw(stored.image(), stored.whole(), results_for(turn), status, turn);
            const int components = is_422 && turn.swaps_axes ? 1 : 3;
            int differing = 0;
            for (int y = 0; y < kViewed.height; ++y) {
                for (int x = 0; x < kViewed.width; ++x) {
                    const Rect at = turn.inverse().of(Rect{x, y, 1, 1}, kViewed);
                    for (int index = 0; index < components; ++index) {
                        const Component& component = format.components[index];
                        differing += level_at(stored.image(), component, at.x, at.y) !=
                                     level_at(upright.image(), component, x, y);
                    }
                }
            }
            ASSERT_EQ(differing, 0);
        }
    }
}

TEST(TurnedFrame, KeepsItsTextWithinAnOddCropOrFrame) {
    Results results = one_object({-20, -20, 200, 200}, "a label wider than the crop");
    results.classes.assign(9, {1, "a class wider than the crop", 0.5F});
    for (const auto& [tag, turn] : kTurns) {
        for (const Rect& visible : {Rect{7, 5, 60, 40}, Rect{0, 0, 95, 63}}) {
            const Scene scene(PixelFormat::NV12, {95, 63});
            Overlay().draw(scene.image(), visible, results, {{"fps", "25.0"}}, turn);
            EXPECT_PRED2(contains, visible, scene.drawn_bounds()) << tag;
        }
    }
}

} // namespace
} // namespace npu::test
