// The Vitis AI Library's description of a model.

#include <algorithm>

#include "base/file.h"
#include "model/input_format.h"
#include "model/vendor_files.h"
#include "model/vitis_priors.h"

namespace npu {

namespace {

using prototxt::Field;

class Reader {
public:
    Reader(const std::string& path, const Field& model, const Signature& signature,
           VendorStatements& stated)
        : path_(path), model_(model), signature_(signature), stated_(stated) {}

    void read() {
        using Read = void (Reader::*)(const Field&);
        constexpr Choice<Read> kBlocks[] = {{"yolo_v3_param", &Reader::read_yolo},
                                            {"yolo_v5_param", &Reader::read_wrapped_yolo},
                                            {"yolo_v6_param", &Reader::read_later_yolo},
                                            {"yolo_v7_param", &Reader::read_later_yolo},
                                            {"yolo_v8_param", &Reader::read_later_yolo},
                                            {"ssd_param", &Reader::read_ssd},
                                            {"refine_det_param", &Reader::read_ssd},
                                            {"tfssd_param", &Reader::read_tensorflow_ssd},
                                            {"dense_box_param", &Reader::read_faces},
                                            {"retinaface_param", &Reader::read_faces},
                                            {"classification_param", &Reader::read_classifier}};
        if (const std::string order = model_.text("order_type"); !order.empty())
            is_rgb_ = same_name(order, "rgb");
        for (const auto& [name, read_block] : kBlocks) {
            if (const Field* block = model_.first(name))
                (this->*read_block)(*block);
        }
        read_pixels();
    }

private:
    void state(const char* key, std::string_view text, const char* field) {
        stated_.state(key, text, concat(field, " in ", path_));
    }

    void state_number(const char* key, const Field& block, const char* field) {
        if (const float number = block.number(field); number != 0)
            state(key, number_text(number), field);
    }

    void state_kind(const char* family, bool is_rgb, const char* resize) {
        state("family", family, "model_type");
        state("resize", resize, "model_type");
        is_rgb_ = is_rgb;
    }

    /// The library applies these to B, G and R, and swaps the channels afterwards.
    void read_pixels() {
        state("color-order", is_rgb_ ? "rgb" : "bgr", "order_type");
        const Field* kernel = model_.first("kernel");
        for (const char* key : {"mean", "scale"}) {
            std::vector<float> values = kernel ? kernel->numbers(key) : std::vector<float>();
            if (is_rgb_)
                std::reverse(values.begin(), values.end());
            state(key, numbers_text(values), key);
        }
    }

    /// The library takes the first whose name contains the text.
    const TensorInfo& output_named(const std::string& part) const {
        std::vector<std::string> names;
        for (const TensorInfo& output : signature_.outputs) {
            if (output.name.find(part) != std::string::npos)
                return output;
            names.push_back(output.name);
        }
        throw Error(Error::Kind::Settings, path_, " names the output \"", part,
                    "\", but the model has ", join(names, ", "), ". Use the model's own prototxt.");
    }

    /// From the finest head to the coarsest.
    void read_anchors(const Field& block, std::vector<const Field*> heads) {
        const std::vector<float> biases = block.numbers("biases");
        if (heads.empty() || biases.size() % (2 * heads.size()) != 0)
            return state("anchors", numbers_text(biases), "biases");
        const size_t each = biases.size() / heads.size();
        const auto channels = static_cast<float>(each) / 2 * (5 + block.number("num_classes"));
        std::multimap<int64_t, size_t, std::greater<>> by_size;
        for (size_t index = 0; index < heads.size(); ++index) {
            const TensorInfo& head = output_named(heads[index]->value);
            if (each > 0 && static_cast<float>(head.shape.back()) != channels)
                throw Error(Error::Kind::Settings, path_, " gives a head ", channels,
                            " channels, but the model's \"", head.name, "\" has the shape ",
                            to_string(head.shape), ". Use the model's own prototxt.");
            by_size.emplace(head.element_count(), index);
        }
        std::vector<float> anchors;
        for (const auto& [size, index] : by_size)
            anchors.insert(anchors.end(), biases.begin() + index * each,
                           biases.begin() + (index + 1) * each);
        state("anchors", numbers_text(anchors), "biases");
    }

    void read_yolo_numbers(const Field& block) {
        state_number("class-count", block, "num_classes");
        state_number("score-threshold", block, "conf_threshold");
        state_number("score-threshold", block, "conf_thresh");
        state_number("iou-threshold", block, "nms_threshold");
    }

    void read_yolo(const Field& block) {
        const std::string type = block.text("type");
        read_yolo_numbers(block);
        if (same_name(type, "YOLOX_NANO"))
            return state_kind("yolox", false, "top-left");
        const bool is_v2 = same_name(model_.text("model_type"), "YOLOv2");
        const bool is_v5 = same_name(type, "YOLOV5") || same_name(type, "YOLOV4_CSP");
        state_kind(is_v2   ? "yolov2"
                   : is_v5 ? "yolov5"
                           : "yolov3",
                   true, block.flag("test_mAP") ? "darknet-letterbox" : "stretch");
        // The last name has the first anchors.
        auto heads = block.all("layer_name");
        std::reverse(heads.begin(), heads.end());
        const Field only_head;
        read_anchors(block, heads.empty() && is_v2 ? std::vector{&only_head} : heads);
    }

    void read_wrapped_yolo(const Field& block) {
        if (const Field* inner = block.first("yolo_param"))
            read_yolo(*inner);
    }

    void read_later_yolo(const Field& block) {
        const std::string family = concat("yolov", block.name.at(block.name.find_first_of("678")));
        state_kind(family.c_str(), true, "letterbox");
        read_yolo_numbers(block);
        if (family == "yolov7")
            read_anchors(block, block.all("detect_layer_name"));
    }

    Size input_size() const {
        return picture_size_in(signature_.input.shape, signature_.layout).value_or(Size());
    }

    void read_ssd(const Field& block) {
        const bool is_tf = model_.flag("is_tf");
        state_kind(same_name(block.name, "ssd_param") ? "ssd" : "refinedet", is_tf, "stretch");
        state_number("class-count", block, "num_classes");
        state_number("iou-threshold", block, "nms_threshold");
        // There is one for each class, and the first is the background's.
        if (const auto least = block.numbers("conf_threshold"); least.size() > 1)
            state("score-threshold", number_text(*std::min_element(least.begin() + 1, least.end())),
                  "conf_threshold");
        if (is_tf)
            state("box-order", "yx", "is_tf");
        if (block.flag("is_mlperf"))
            throw Error(Error::Kind::Model, path_, " has MLPerf's order of priors, which gst-npu ",
                        "does not read. Use another SSD.");
        if (const Field* priors = block.first("prior_box_param"))
            state("variances", numbers_text(priors->numbers("variances")), "variances");
        state("priors", vitis::caffe_priors(block, input_size(), is_tf), "prior_box_param");
    }

    /// Nearly all is in a second file, the config of TensorFlow's Object Detection API.
    void read_tensorflow_ssd(const Field& block) {
        const std::string path = without_extension(path_) + "_officialcfg.prototxt";
        const Field file = Field::read(path);
        const auto inside = [&](std::initializer_list<const char*> names) -> const Field& {
            const Field* field = &file;
            for (const char* name : names) {
                field = field->first(name);
                if (!field)
                    throw Error(Error::Kind::Settings, path, " has no ", name,
                                ". Use the model's own config.");
            }
            return *field;
        };
        const Field& ending = inside({"model", "ssd", "post_processing"});
        state_kind(same_name(ending.text("score_converter"), "SOFTMAX") ? "ssd" : "tfssd", true,
                   "stretch");
        state("box-order", "yx", "tfssd_param");
        state("class-count", number_text(inside({"model", "ssd"}).number("num_classes") + 1),
              "num_classes");
        // Its score threshold is near 0, for scoring.
        if (const Field* suppression = ending.first("batch_non_max_suppression"))
            state_number("iou-threshold", *suppression, "iou_threshold");
        const Field& coder = inside({"model", "ssd", "box_coder", "faster_rcnn_box_coder"});
        const auto variance = [&](const char* name, float usual) {
            return 1 / (coder.first(name) ? coder.number(name) : usual);
        };
        state("variances",
              numbers_text(std::array{variance("x_scale", 10), variance("y_scale", 10),
                                      variance("width_scale", 5), variance("height_scale", 5)}),
              "box_coder");
        state("priors",
              vitis::tensorflow_priors(inside({"model", "ssd", "anchor_generator"}),
                                       block.numbers("feature_map_list"), input_size()),
              "feature_map_list");
    }

    void read_faces(const Field& block) {
        const bool is_densebox = same_name(block.name, "dense_box_param");
        state_kind(is_densebox ? "densebox" : "retinaface", !is_densebox, "stretch");
        state_number("score-threshold", block, "det_threshold");
        state_number("iou-threshold", block, "nms_threshold");
    }

    void read_classifier(const Field& block) {
        const float type = block.number("preprocess_type");
        const bool is_caffes = type == 0 || type == 1;
        state_kind("classifier", !is_caffes && type != 5,
                   is_caffes || type == 9 ? "stretch" : "crop");
    }

    const std::string& path_;
    const Field& model_;
    const Signature& signature_;
    VendorStatements& stated_;
    bool is_rgb_ = false;
};

} // namespace

void read_vitis_prototxt(const std::string& path, const Signature& model,
                         VendorStatements& stated) {
    const Field file = Field::read(path);
    const auto models = file.all("model");
    if (models.size() > 1)
        throw Error(Error::Kind::Settings, path, " describes ", models.size(),
                    " models. Keep only the block of this one.");
    // Caffe's networks have the same extension, and no such block.
    if (!models.empty())
        Reader(path, *models[0], model, stated).read();
}

} // namespace npu
