#include "backends/opencv/network_files.h"

#include <cstring>
#include <utility>

#include "backends/onnx/onnx_file.h"
#include "base/file.h"
#include "base/parse.h"
#include "base/text.h"

namespace npu::opencv {

namespace {

/// The file of the same name with another extension, or else the only such file in the folder.
std::string companion(const std::string& path, const std::string& extension) {
    if (extension_of(path) == extension)
        return path;
    std::string namesake = without_extension(path) + extension;
    if (file_exists(namesake))
        return namesake;

    std::vector<std::string> found;
    for (const std::string& name : list_folder(folder_of(path))) {
        // macOS leaves a hidden "._NAME" beside each file.
        if (extension_of(name) == extension && !starts_with(name, "._"))
            found.push_back(concat(folder_of(path), '/', name));
    }
    if (found.size() != 1)
        throw Error(Error::Kind::NotFound, path, " needs its ", extension, " file. Put it at ",
                    namesake, ".");
    return found[0];
}

class OnnxFile : public NetworkFiles {
public:
    explicit OnnxFile(std::string path) : path_(std::move(path)) {}

    Signature describe() const override { return onnx::describe(path_); }
    cv::dnn::Net read() const override { return cv::dnn::readNetFromONNX(path_); }
    std::string advice() const override {
        return "OpenCV runs only simple ONNX models; install ONNX Runtime, and use "
               "backend=onnxruntime.";
    }

private:
    std::string path_;
};

class DarknetFiles : public NetworkFiles {
public:
    explicit DarknetFiles(const std::string& path)
        : cfg_path_(companion(path, ".cfg")), weights_path_(companion(path, ".weights")) {
        const std::string text = read_text_file(cfg_path_, "Darknet configuration");
        std::string name;
        Section section;
        for (const auto raw_line : words(text, "\n")) {
            const std::string line = lower_case(split(raw_line, "#;")[0]);
            const auto parts = split(line, "=");
            if (!line.empty() && line[0] == '[')
                add_section(std::exchange(name, line), std::exchange(section, {}));
            else if (parts.size() == 2)
                section[std::string(parts[0])] = parts[1];
        }
        add_section(name, section);
    }

    Signature describe() const override {
        Signature signature;
        signature.input =
            TensorInfo::dense("data", DataType::Float32,
                              {1, size_of("channels"), size_of("height"), size_of("width")});
        signature.layout = InputLayout::Planar;
        signature.metadata = net_;
        signature.metadata["format"] = "darknet";
        signature.metadata["regions"] = has_regions_ ? "1" : "0";
        return signature;
    }

    cv::dnn::Net read() const override {
        const MappedFile file(weights_path_, "model");
        const auto weights = file.bytes();
        const size_t header = header_size(weights);
        cv::dnn::Net net =
            cv::dnn::readNetFromDarknet(cfg_.data(), cfg_.size(), weights.data(), weights.size());

        // OpenCV reads past the end of short weights without a word.
        size_t expected = header;
        for (const std::string& name : net.getLayerNames()) {
            const auto layer = net.getLayer(net.getLayerId(name));
            for (const cv::Mat& blob : layer->blobs)
                expected += layer->type == "Region" ? 0 : blob.total() * sizeof(float);
        }
        if (expected != weights.size())
            throw Error(Error::Kind::Model, weights_path_, " has ", weights.size(), " bytes, but ",
                        cfg_path_, " needs ", expected, ". The weights are truncated or belong to ",
                        "another network; get the matching pair.");
        return net;
    }

    std::string advice() const override { return "Check " + cfg_path_ + "."; }

private:
    using Section = std::map<std::string, std::string>;

    void add_section(const std::string& name, Section section) {
        if (name == "[net]")
            net_ = section;
        if (name == "[yolo]" || name == "[region]") {
            // OpenCV would drop the scores below its own threshold.
            section["thresh"] = "0";
            has_regions_ = true;
        }
        if (name.empty())
            return;
        check_numbers(name, section);
        cfg_ += name + '\n';
        for (const auto& [key, value] : section)
            cfg_ += concat(key, '=', value, '\n');
    }

    /// OpenCV divides by these, and indexes with them, unchecked.
    void check_numbers(const std::string& name, const Section& section) const {
        const auto origin = [&](const char* key) {
            return concat(key, " in ", name, " of ", cfg_path_);
        };
        for (const char* key : {"groups", "stride", "size", "filters", "num", "classes"}) {
            if (section.count(key) > 0)
                parse_int(section.at(key), 1, 1 << 20, origin(key));
        }
        if (section.count("mask") == 0 || section.count("anchors") == 0)
            return;
        const int anchors = parse_numbers(section.at("anchors"), origin("anchors")).size() / 2;
        for (const auto index : words(section.at("mask"), ","))
            parse_int(index, 0, anchors - 1, origin("mask"));
    }

    int size_of(const std::string& key) const {
        if (net_.count(key) == 0)
            throw Error(Error::Kind::Model, cfg_path_, " has no ", key,
                        " in a [net] section. Use the network's own Darknet configuration.");
        return parse_int(net_.at(key), 1, G_MAXINT, key + " in " + cfg_path_);
    }

    /// A version of three numbers, then a count of pictures that has 64 bits since version 0.2.
    size_t header_size(std::string_view weights) const {
        uint32_t version[3] = {UINT32_MAX};
        if (weights.size() >= 20)
            std::memcpy(version, weights.data(), sizeof version);
        if (version[0] >= 1000 || version[1] >= 1000)
            throw Error(Error::Kind::Model, weights_path_,
                        " does not hold Darknet weights. Check the file.");
        return version[0] * 10 + version[1] >= 2 ? 20 : 16;
    }

    std::string cfg_path_;
    std::string weights_path_;
    std::string cfg_;
    Section net_;
    bool has_regions_ = false;
};

class CaffeFiles : public NetworkFiles {
public:
    explicit CaffeFiles(const std::string& path)
        : layers_path_(companion(path, ".prototxt")), weights_path_(companion(path, ".caffemodel")),
          layers_(read_text_file(layers_path_, "Caffe network")) {}

    Signature describe() const override {
        // The input comes first, in either of Caffe's two spellings.
        Dims shape;
        bool after_key = false;
        for (const auto line : words(layers_, "\n")) {
            for (const auto word : words(split(line, "#")[0], " \t:{}[],")) {
                const auto size = after_key ? to_int(word) : std::nullopt;
                if (size && shape.size() < 4)
                    shape.push_back(*size);
                after_key = size || word == "dim" || word == "input_dim";
            }
        }
        if (shape.size() != 4)
            throw Error(Error::Kind::Model, layers_path_,
                        " gives no input of four dimensions. Use the deploy form of the network.");
        shape[0] = 1;

        Signature signature;
        signature.input = TensorInfo::dense("data", DataType::Float32, shape);
        signature.layout = InputLayout::Planar;
        signature.metadata["format"] = "caffe";
        return signature;
    }

    cv::dnn::Net read() const override {
        const MappedFile file(weights_path_, "model");
        return cv::dnn::readNetFromCaffe(layers_.data(), layers_.size(), file.bytes().data(),
                                         file.bytes().size());
    }

    std::string advice() const override {
        return "Check that " + weights_path_ + " is whole and belongs to " + layers_path_ + ".";
    }

private:
    std::string layers_path_;
    std::string weights_path_;
    std::string layers_;
};

} // namespace

std::unique_ptr<NetworkFiles> open_network_files(const std::string& path) {
    const std::string extension = extension_of(path);
    if (extension == ".weights" || extension == ".cfg")
        return std::make_unique<DarknetFiles>(path);
    if (extension == ".caffemodel" || extension == ".prototxt")
        return std::make_unique<CaffeFiles>(path);
    return std::make_unique<OnnxFile>(path);
}

} // namespace npu::opencv
