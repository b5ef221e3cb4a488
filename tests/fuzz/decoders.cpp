// A target that makes up a model, its outputs and a frame, and hands them to every decoder.

#include <algorithm>
#include <cmath>
#include <cstring>

#include "decoders/decoding.h"
#include "fuzz/invariants.h"
#include "fuzz/target.h"
#include "media/half.h"
#include "preprocess/placement.h"
#include "support/vector_targets.h"

namespace npu::fuzz {

namespace {

constexpr size_t kLargestModel = 100'000; ///< Bytes of outputs.

/// Reads bytes as decisions. Past the end, each is the first on offer.
class Choices {
public:
    explicit Choices(std::string_view bytes) : bytes_(bytes) {}

    int below(int count) {
        int number = 0;
        for (int reach = count - 1; reach > 0 && !bytes_.empty(); reach >>= 8) {
            number = number << 8 | static_cast<uint8_t>(bytes_[0]);
            bytes_.remove_prefix(1);
        }
        return number % count;
    }

    bool one_in(int count) { return below(count) == count - 1; }

    template <typename T>
    T among(std::initializer_list<T> values) {
        return values.begin()[below(values.size())];
    }

    template <typename Enum>
    Enum up_to(Enum last) {
        return static_cast<Enum>(below(static_cast<int>(last) + 1));
    }

    template <typename T>
    std::optional<T> rarely(T value) {
        return one_in(4) ? std::optional(value) : std::nullopt;
    }

    int count() {
        return one_in(4) ? below(256) : among({4, 1, 2, 3, 5, 6, 7, 8, 18, 21, 51, 57, 64, 68, 84});
    }

    float value() {
        const float any = from_bfloat16(below(1 << 16));
        return among({0.F,    0.9F, 0.3F,  1.F,    2.F,      -6.F,      6.F, 20.F, 50.F, -1.F,
                      1e-30F, 1e5F, 3e38F, -3e38F, INFINITY, -INFINITY, NAN, any,  any,  any});
    }

    float fraction() { return among({0.25F, 0.F, 1.F, 0.001F, 0.5F, below(256) / 255.F}); }

private:
    std::string_view bytes_;
};

Statements make_statements(Choices& choose) {
    Statements stated;
    const auto rarely = [&](const std::string& key, std::string text) {
        if (choose.one_in(4))
            stated.settings.set(key, std::move(text));
    };
    std::vector<std::string> families;
    for (const KnownDecoder& decoder : built_in_decoders()) {
        for (const std::string& family : families_of(*decoder.factory))
            families.push_back(family);
    }
    if (const std::string& family = families[choose.below(families.size())]; choose.one_in(2))
        stated.settings.set("family", family);
    rarely("class-count", concat(std::max(choose.count(), 1)));
    stated.labels = choose.rarely(Labels{{size_t(1 + choose.below(8)), "name"}, "The labels"});
    const size_t anchors = 2 + 2 * choose.below(9);
    rarely("anchors",
           numbers_text(std::vector<float>(anchors, choose.among({10.F, 1e-30F, 3e38F}))));
    rarely("scores", choose.among({"logits", "probabilities"}));
    rarely("coordinates", choose.among({"pixels", "normalized"}));
    rarely("task", choose.among({"detect", "segment", "pose", "obb"}));
    rarely("keypoints", choose.among({"1x2", "1x3", "2x2", "2x3", "3x2", "3x3"}));
    if (choose.one_in(4))
        rarely("columns", choose.among({"scores,cx,cy,w,h", "class,score,y1,x1,y2,x2", "x1,x1",
                                        "distances,scores"}));
    for (const char* output : {"0", "1", "2"})
        rarely(role_key(output), choose.among({"boxes", "scores"}));
    return stated;
}

/// Shapes that fit the input by chance are too rare, so most are built from it.
std::vector<Dims> make_shapes(Choices& choose, const Size& input) {
    const int64_t channels = choose.count();
    const int64_t anchors = choose.among({3, 1, 2, 5});
    const int finest = choose.among({8, 4, 16, 32, 1, 2});
    const int levels = choose.among({3, 1, 2, 4});
    const int form = choose.below(10);

    std::vector<Dims> shapes;
    int64_t cells = 0;
    for (int stride = finest; stride < finest << levels; stride *= 2) {
        const int64_t rows = (input.height + stride - 1) / stride;
        const int64_t columns = (input.width + stride - 1) / stride;
        const Dims forms[] = {{1, channels, rows, columns},
                              {1, rows, columns, channels},
                              {1, anchors, rows, columns, channels},
                              {anchors, channels, rows * columns}};
        shapes.push_back(forms[form % std::size(forms)]);
        cells += rows * columns;
    }
    switch (form) {
    case 4:
        return {{1, channels, cells}};
    case 5:
        return {{1, cells * (anchors == 3 ? 3 : 1), channels}};
    case 6:
        return {{1, choose.count(), channels}};
    case 7:
        return {{choose.count(), channels}};
    case 8:
        return {{1, cells, channels, 1}};
    case 9:
        shapes = {Dims(choose.below(7))};
        std::generate(shapes[0].begin(), shapes[0].end(), [&] { return choose.below(12); });
        return shapes;
    default:
        return shapes;
    }
}

std::vector<TensorInfo> make_outputs(Choices& choose, const Size& input) {
    std::vector<TensorInfo> outputs;
    for (int groups = 1 + choose.below(4); groups > 0; --groups) {
        const auto type = static_cast<DataType>(7 - choose.below(8));
        const Quantization quantization{choose.among({0.1F, 1.F, 1 / 4096.F, choose.value()}),
                                        choose.among({0, 128, -128, INT32_MAX, INT32_MIN})};
        const bool is_quantized = choose.one_in(16) != is_integer(type);
        const int padding = choose.among({0, 0, 1, 5});
        for (const Dims& shape : make_shapes(choose, input)) {
            Dims padded = shape;
            if (!shape.empty())
                padded.back() += padding;
            outputs.push_back(TensorInfo::dense(std::to_string(outputs.size()), type, padded,
                                                is_quantized ? quantization : Quantization()));
            outputs.back().shape = shape;
        }
    }
    return outputs;
}

/// A pattern all over, and some runs of other values. The sanitiser guards both ends.
std::vector<std::byte> make_values(Choices& choose, const TensorInfo& tensor) {
    const size_t width = size_of(tensor.type);
    const size_t count = tensor.byte_size() / width;
    std::vector<std::byte> bytes(tensor.byte_size());
    const auto put = [&](size_t index, float value) {
        if (index < count)
            store_value(value, tensor.type, tensor.quantization, &bytes[index * width]);
    };

    const size_t period = 1 + choose.below(8);
    for (size_t index = 0; index < period; ++index)
        put(index, choose.value());
    for (size_t done = period * width; done < bytes.size(); done *= 2)
        std::memcpy(&bytes[done], bytes.data(), std::min(done, bytes.size() - done));

    for (int runs = choose.below(8); runs > 0; --runs) {
        const size_t start = choose.below(256) * count / 256;
        const size_t step = choose.among({1, 6, 7, choose.count()});
        const float value = choose.value();
        for (size_t index = choose.below(128) + 1; index-- > 0;)
            put(start + index * step, value);
    }
    return bytes;
}

class Decoders {
public:
    void decode_frame(Choices& choose, const std::shared_ptr<const Description>& model) {
        // A list may have other rows each time, and nothing else may change unnoticed.
        std::vector<TensorInfo> tensors = model->signature.outputs;
        if (Dims& shape = tensors[0].shape; choose.one_in(8) && !shape.empty())
            shape[choose.below(shape.size())] = choose.below(12);

        const auto length = [&] { return choose.among({64, 1920, 1, 3, 1 + choose.below(16384)}); };
        const Rect area{length() - 1, length() - 1, length(), length()};
        const double aspect = choose.among({1.0, 64 / 45.0, 1e-9, 1e9});
        const ResizeMode mode = choose.up_to(ResizeMode::Crop);
        Outputs outputs{{}, model->input.size, place(area, aspect, model->input.size, mode)};

        Settings options;
        for (const char* key : {"score-threshold", "iou-threshold", "threshold"})
            options.set(key, number_text(choose.fraction()));
        options.set("max-detections", choose.among({"20", "1", "300"}));
        options.set("classes", choose.among({"", "", "1", "name", "0,99999"}));
        options.set("output", choose.among({"-1", "-1", "0", "1"}));
        options.set("top-k", concat(1 + choose.below(8)));
        options.set("normalize", "true");

        std::vector<std::vector<std::byte>> values;
        for (const TensorInfo& tensor : tensors) {
            if (tensor.byte_size() > kLargestModel)
                return;
            values.push_back(make_values(choose, tensor));
            outputs.tensors.push_back({&tensor, values.back().data()});
        }

        objects_.set_options(options);
        accepts([&] { check_results(detect(model, outputs, options), area); });
        for (Decoding& decoding : others_) {
            decoding.set_options(options);
            accepts([&] { check_results(decoding.decode(model, outputs), area); });
        }
    }

private:
    /// As two tiles that lie on each other, so that the seams see each object.
    Results detect(const std::shared_ptr<const Description>& model, const Outputs& outputs,
                   const Settings& options) {
        const Rect& area = outputs.placement.source;
        const Results found = objects_.decode(model, outputs);
        NPU_REQUIRE(found.objects.size() <= *options.number("max-detections"));
        NPU_REQUIRE(std::is_sorted(found.objects.rbegin(), found.objects.rend(),
                                   [](auto& a, auto& b) { return a.score < b.score; }));
        for (const Object& object : found.objects)
            NPU_REQUIRE(object.score >= static_cast<float>(*options.number("score-threshold")));
        check_results(found, area);

        FrameOutputs frame{model, {0, {}, {area.x + area.width, area.y + area.height}}, {}};
        frame.parts.assign(2, {{Region::Kind::Fixed, area}, outputs});
        return assembler_.decode(frame, [&](const Outputs&) { return Results(found); });
    }

    Decoding objects_{&yolo_decoder()};
    std::array<Decoding, 3> others_{Decoding(&segmentation_decoder()), Decoding(&classes_decoder()),
                                    Decoding(&embedding_decoder())};
    Assembler assembler_;
};

void feed_decoders(std::string_view input) {
    static const std::vector<int64_t> instruction_sets = test::vector_targets();
    Choices choose(input);
    hwy::SetSupportedTargetsForTest(instruction_sets[choose.below(256) % instruction_sets.size()]);

    const auto side = [&] { return choose.among({32, 64, 1 + choose.below(80)}); };
    const Size size{side(), side()};
    Signature signature;
    signature.input = TensorInfo::dense("picture", DataType::Float32,
                                        choose.one_in(2) ? Dims{1, size.height, size.width, 3}
                                                         : Dims{1, 3, size.height, size.width});
    const Statements stated = make_statements(choose);
    signature.outputs = make_outputs(choose, size);
    const auto model = std::make_shared<Description>(check_model(signature, stated).value());

    Decoders decoders;
    for (int frames = 1 + choose.below(2); frames > 0; --frames)
        decoders.decode_frame(choose, model);
}

const Target kTarget("decoders", feed_decoders);

} // namespace

} // namespace npu::fuzz
