// A user's decoder that takes any model, and goes wrong as the variable FAULT says.

#include <cmath>
#include <cstdlib>

#include "npu/decoder.h"

namespace {

bool has_fault(std::string_view name) {
    const char* fault = std::getenv("FAULT");
    return fault && fault == name;
}

class FaultyDecoder : public npu::Decoder {
    npu::Results decode(const npu::Outputs&, const npu::DecodeOptions&) override {
        if (has_fault("throws"))
            throw std::out_of_range("no such row");
        if (has_fault("throws-a-number"))
            throw 7; // NOLINT(hicpp-exception-baseclass)
        npu::Object object{
            {0, has_fault("latin-1") ? "v\xE9lo" : "plate", has_fault("nan-score") ? NAN : 1},
            {100, 100, has_fault("nan-box") ? NAN : 300, 200}};
        object.attributes = {{"text", "<b>\"K\\9\"</b>", 0.5F},
                             {"age", has_fault("nan-value") ? NAN : 31.5F}};
        npu::Results results;
        results.objects = {object};
        results.attributes = {{"gaze", std::vector<float>{1, -2}}};
        return results;
    }
};

npu::Fit fit(const npu::ModelFacts& model) {
    if (model.settings.text("side") != "20")
        return npu::Fit::no("It got the side " + model.settings.text("side") + ".");
    if (has_fault("fit-throws"))
        throw std::runtime_error("no such output");
    npu::Fit fit{npu::Fit::Rank::Evidence};
    if (!has_fault("no-create"))
        fit.create = [] { return has_fault("null") ? nullptr : std::make_unique<FaultyDecoder>(); };
    return fit;
}

} // namespace

const npu::DecoderFactory* npu_decoder() {
    static const npu::DecoderFactory factory{npu::kDecoderVersion + (has_fault("version") ? 1 : 0),
                                             "faulty",
                                             fit,
                                             {npu::Key::integer("side", 0, 99, "20", "A side")}};
    return &factory;
}
