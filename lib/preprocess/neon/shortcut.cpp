#include "preprocess/kernels.h"
#include "preprocess/neon/any_ratio.h"
#include "preprocess/neon/whole_ratios.h"
#include "preprocess/neon/writer.h"

namespace npu {

namespace {

class NeonResampler {
public:
    bool prepare(const Taps& taps) {
        is_whole_ = whole_.prepare(taps);
        return is_whole_ || any_.prepare(taps);
    }

    void run(const Taps& taps, const RowPair& rows, ByteRows& resampled) {
        if (is_whole_)
            whole_.run(taps, rows, resampled);
        else
            any_.run(taps, rows, resampled);
    }

private:
    bool is_whole_ = false;
    neon::WholeRatios whole_;
    neon::AnyRatio any_;
};

} // namespace

std::unique_ptr<Shortcut> new_neon_shortcut() {
    return std::make_unique<ByteShortcut<NeonResampler, neon::writer_for>>();
}

} // namespace npu
