// The media stack of the Hi3516CV500 family, the Hi3519AV100 and the Hi3559AV100.

#include "boards/hisilicon/camera.h"
#include "boards/hisilicon/display.h"
#include "boards/hisilicon/encoder.h"
#include "boards/hisilicon/pool.h"
#include "boards/hisilicon/scaler.h"
#include "boards/hisilicon/sdk.h"

namespace npu::board::hisilicon {

namespace {

class HiSilicon : public Board {
public:
    const char* name() const override { return "HiSilicon"; }

    PixelFormat format_for(PixelFormat /*given*/) const override { return PixelFormat::NV21; }

    std::unique_ptr<Camera> open_camera(const CameraSettings& settings) override {
        return hisilicon::open_camera(*this, settings);
    }

    std::unique_ptr<Scaler> make_scaler() override { return hisilicon::make_scaler(); }

    std::unique_ptr<FramePool> make_pool(const VideoMode& mode, int count) override {
        return make_frame_pool(*this, mode, count);
    }

    std::unique_ptr<Encoder> open_encoder(const EncoderSettings& settings) override {
        return hisilicon::open_encoder(settings);
    }

    std::unique_ptr<Display> open_display() override { return hisilicon::open_display(); }

    uint8_t* map(uint64_t physical, uint32_t size) override {
        void* mapped = media_.map_cached(physical, size);
        if (mapped)
            invalidate(physical, mapped, size);
        return static_cast<uint8_t*>(mapped);
    }

    void unmap(void* mapped, uint32_t size) override { media_.unmap(mapped, size); }

    /// The vendor's one call does both.
    void invalidate(uint64_t physical, void* mapped, uint32_t size) override {
        flush(physical, mapped, size);
    }

    void flush(uint64_t physical, void* mapped, uint32_t size) override {
        media_.flush(physical, mapped, size);
    }

private:
    const Media& media_ = media();
};

} // namespace

} // namespace npu::board::hisilicon

npu::board::Board* npu_board() {
    // Never destroyed: a frame may outlive main().
    static auto* const board = new npu::board::hisilicon::HiSilicon;
    return board;
}
