// The media stack of the CV180x, CV181x and SG200x.

#include "boards/sophgo/camera.h"
#include "boards/sophgo/display.h"
#include "boards/sophgo/encoder.h"
#include "boards/sophgo/pool.h"
#include "boards/sophgo/scaler.h"

namespace npu::board::sophgo {

namespace {

class Sophgo : public Board {
public:
    const char* name() const override { return "Sophgo"; }

    std::unique_ptr<Camera> open_camera(const CameraSettings& settings) override {
        return sophgo::open_camera(*this, settings);
    }

    std::unique_ptr<Scaler> make_scaler() override { return sophgo::make_scaler(); }

    std::unique_ptr<FramePool> make_pool(const VideoMode& mode, int count) override {
        return make_frame_pool(*this, mode, count);
    }

    std::unique_ptr<Encoder> open_encoder(const EncoderSettings& settings) override {
        return sophgo::open_encoder(settings);
    }

    std::unique_ptr<Display> open_display() override { return sophgo::open_display(); }

    /// The vendor's call invalidates the cache as well.
    uint8_t* map(uint64_t physical, uint32_t size) override {
        return static_cast<uint8_t*>(media_.map_cached(physical, size));
    }

    void unmap(void* mapped, uint32_t size) override { media_.unmap(mapped, size); }

    void invalidate(uint64_t physical, void* mapped, uint32_t size) override {
        media_.invalidate(physical, mapped, size);
    }

    void flush(uint64_t physical, void* mapped, uint32_t size) override {
        media_.flush(physical, mapped, size);
    }

private:
    const Media& media_ = media();
};

} // namespace

} // namespace npu::board::sophgo

npu::board::Board* npu_board() {
    // Never destroyed: a frame may outlive main().
    static auto* const board = new npu::board::sophgo::Sophgo;
    return board;
}
