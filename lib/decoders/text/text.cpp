// One line of text by CTC: each step's best class, with repeats merged and blanks dropped.

#include <utility>

#include "base/handle.h"
#include "decoders/common/shapes.h"
#include "decoders/common/vectors.h"
#include "decoders/registry.h"
#include "results/attributes.h"

namespace npu {

namespace {

constexpr char kCtc[] = "ctc";
constexpr Key kAlphabet =
    Key::text("alphabet", "The characters of a CTC model, in order and without its blank");
constexpr Key kBlank =
    Key::choice("blank", "first|last", "Which class is CTC's blank (unset: first)");

struct Layout {
    std::vector<std::string> alphabet; ///< With an empty entry for the blank.
    int steps = 0;
    int64_t step_stride = 0;
    int64_t class_stride = 0;
};

class TextDecoder : public Decoder {
public:
    explicit TextDecoder(Layout layout) : layout_(std::move(layout)) {}

    Results decode(const Outputs& outputs, const DecodeOptions& /*options*/) override {
        const TensorView& tensor = outputs.tensors[0];
        std::vector<float> scores(layout_.alphabet.size());
        std::string text;
        float sureness = 1;
        for (int step = 0, last = -1; step < layout_.steps; ++step) {
            for (size_t index = 0; index < scores.size(); ++index)
                scores[index] =
                    tensor.at_byte(step * layout_.step_stride + index * layout_.class_stride);
            const int best = std::max_element(scores.begin(), scores.end()) - scores.begin();
            if (std::exchange(last, best) == best || layout_.alphabet[best].empty())
                continue;
            if (!sums_to_one(scores, *tensor.info))
                apply_softmax(scores);
            text += layout_.alphabet[best];
            // A text is as sure as its weakest character.
            sureness = std::min(sureness, scores[best]);
        }
        Results results;
        if (!text.empty())
            results.attributes.push_back({kTextAttribute, text, sureness});
        return results;
    }

private:
    Layout layout_;
};

std::vector<std::string> alphabet_of(const ModelFacts& model) {
    const std::string text = model.settings.text(kAlphabet.name);
    std::vector<std::string> alphabet = text.empty() ? model.labels : std::vector<std::string>();
    const GlibString valid(g_utf8_make_valid(text.c_str(), -1));
    for (const char* at = valid.get(); *at; at = g_utf8_next_char(at))
        alphabet.emplace_back(at, g_utf8_next_char(at) - at);
    return alphabet;
}

Fit fit(const ModelFacts& model) {
    Layout layout{alphabet_of(model)};
    const bool has_alphabet = model.settings.find(kAlphabet.name) != nullptr;
    const auto classes = static_cast<int64_t>(layout.alphabet.size()) + 1;
    std::vector<size_t> axes;
    for (size_t axis = 0; model.outputs.size() == 1 && axis < model.outputs[0].shape.size();
         ++axis) {
        if (model.outputs[0].shape[axis] != 1)
            axes.push_back(axis);
    }
    // PaddleOCR adds a space to the alphabet in its file.
    const auto has_classes = [&](size_t axis) {
        const int64_t size = model.outputs[0].shape[axis];
        return classes > 1 && (size == classes || (!has_alphabet && size == classes + 1));
    };
    if (axes.size() == 2 && !has_classes(axes[1]))
        std::swap(axes[0], axes[1]);
    if (axes.size() != 2 || !has_classes(axes[1]))
        return Fit::no(concat("Its alphabet has ", classes - 1,
                              " characters, so it takes one output ", "of steps by ", classes,
                              " classes, but the model gives ", shapes_of(model.outputs),
                              ". Set alphabet, without the blank."),
                       has_alphabet ? Fit::Rank::Almost : Fit::Rank::No);

    const TensorInfo& output = model.outputs[0];
    layout.alphabet.resize(output.shape[axes[1]] - 1, " ");
    const bool has_blank_last = model.settings.text(kBlank.name) == "last";
    layout.alphabet.emplace(has_blank_last ? layout.alphabet.end() : layout.alphabet.begin());
    layout.steps = output.shape[axes[0]];
    layout.step_stride = output.strides[axes[0]];
    layout.class_stride = output.strides[axes[1]];

    Fit fit{has_alphabet ? Fit::Rank::Evidence : Fit::Rank::OnRequest};
    fit.finds_objects = false;
    fit.settings.set(kFamily.name, kCtc, Source::Shapes);
    fit.settings.set(kMean.name, "127.5", Source::Usual);
    fit.settings.set(kScale.name, "1/127.5", Source::Usual);
    fit.create = [layout] { return std::make_unique<TextDecoder>(layout); };
    return fit;
}

} // namespace

const DecoderFactory& text_decoder() {
    static const DecoderFactory factory{kDecoderVersion,     "text", fit,
                                        {kAlphabet, kBlank}, {},     {kCtc}};
    return factory;
}

} // namespace npu
