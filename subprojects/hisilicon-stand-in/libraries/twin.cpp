#include "libraries/twin.h"

#include <fstream>
#include <map>
#include <mutex>
#include <sstream>

#include <opencv2/dnn.hpp>
#include <opencv2/imgproc.hpp>

#include "drivers/drivers.h"

namespace stand_in {

namespace {

/// The lines of "[key] value" that configure the mapper.
class MapperConfig {
public:
    MapperConfig(std::istream&& text, std::string folder) : folder_(std::move(folder)) {
        for (std::string key, value; text >> key >> std::ws && std::getline(text, value);)
            values_[key] = value.substr(0, value.find_last_not_of(" \t\r") + 1);
    }

    std::string text(const std::string& key, const std::string& otherwise = "") const {
        const auto found = values_.find('[' + key + ']');
        return found == values_.end() ? otherwise : found->second;
    }

    double number(const std::string& key, const std::string& otherwise) const {
        double value = 0;
        std::istringstream(text(key, otherwise)) >> value;
        return value;
    }

    std::string path(const std::string& key) const {
        const std::string name = text(key);
        return name.empty() || name[0] == '/' ? name : folder_ + name;
    }

private:
    std::string folder_;
    std::map<std::string, std::string> values_;
};

/// One batch item as planes of real values: B, G and R for a picture in colour.
std::vector<cv::Mat> planes_of(const Blob& blob, uint32_t item) {
    const uint64_t size = row_count(blob) * blob.stride;
    const bool is_fixed = element_size(blob.type) == 4;
    const cv::Mat rows(row_count(blob), blob.width, is_fixed ? CV_32S : CV_8U,
                       sys::device_view(blob.physical + item * size, size), blob.stride);
    std::vector<cv::Mat> planes;
    if (blob.type == kYvu422)
        misuse("no twin takes YVU422SP");
    if (blob.type == kYvu420) {
        cv::Mat bgr;
        cv::cvtColor(rows, bgr, cv::COLOR_YUV2BGR_NV21);
        cv::split(bgr, planes);
    }
    for (uint32_t channel = planes.size(); channel < blob.channels; ++channel)
        planes.push_back(rows.rowRange(channel * blob.height, (channel + 1) * blob.height));
    for (cv::Mat& plane : planes)
        plane.convertTo(plane, CV_32F, is_fixed ? 1.0 / 4096 : 1);
    return planes;
}

class OpenCvTwin : public Twin {
public:
    explicit OpenCvTwin(const MapperConfig& config)
        : net_(cv::dnn::readNet(config.path("caffemodel_file"), config.path("prototxt_file"))),
          wants_rgb_(config.text("RGB_order") == "RGB") {
        const int norm_type = static_cast<int>(config.number("norm_type", "0"));
        if (norm_type == 1 || norm_type == 4)
            misuse("no twin takes a mean image");
        if (norm_type == 2 || norm_type == 5)
            std::ifstream(config.path("mean_file")) >> mean_[0] >> mean_[1] >> mean_[2];
        if (norm_type >= 3)
            scale_ = config.number("data_scale", "0.0039062");
    }

    std::vector<std::vector<float>> run(const Segment& segment, const Blob* inputs) override {
        const std::lock_guard lock(mutex_);
        for (int index = 0; index < segment.input_count; ++index)
            net_.setInput(tensor_of(inputs[index]),
                          segment.input_count > 1 ? segment.inputs[index].name : "");
        std::vector<std::string> names(segment.output_count);
        for (size_t index = 0; index < names.size(); ++index)
            names[index] = segment.outputs[index].name;
        std::vector<cv::Mat> tensors;
        net_.forward(tensors, names);

        std::vector<std::vector<float>> outputs;
        outputs.reserve(tensors.size());
        for (const cv::Mat& tensor : tensors)
            outputs.emplace_back(tensor.ptr<float>(), tensor.ptr<float>() + tensor.total());
        return outputs;
    }

private:
    cv::Mat tensor_of(const Blob& blob) const {
        const cv::Vec4i shape(blob.count, blob.channels, blob.height, blob.width);
        cv::Mat tensor(4, shape.val, CV_32F);
        const bool is_picture = element_size(blob.type) == 1;
        for (int item = 0; item < shape[0]; ++item) {
            std::vector<cv::Mat> planes = planes_of(blob, item);
            if (is_picture && wants_rgb_)
                std::swap(planes.front(), planes.back());
            for (int channel = 0; channel < shape[1]; ++channel) {
                cv::Mat plane(shape[2], shape[3], CV_32F, tensor.ptr(item, channel));
                planes[channel].convertTo(plane, CV_32F, is_picture ? scale_ : 1,
                                          is_picture ? -mean_[channel] * scale_ : 0);
            }
        }
        return tensor;
    }

    std::mutex mutex_;
    cv::dnn::Net net_;
    bool wants_rgb_;
    cv::Vec3d mean_;
    double scale_ = 1;
};

} // namespace

std::unique_ptr<Twin> Twin::find(std::string_view instructions) {
    if (instructions.rfind("[prototxt_file]", 0) == 0 ||
        instructions.rfind("[caffemodel_file]", 0) == 0)
        return std::make_unique<OpenCvTwin>(
            MapperConfig(std::istringstream(std::string(instructions)), ""));
    const std::string path = setting("TWIN");
    if (path.empty())
        return nullptr;
    return std::make_unique<OpenCvTwin>(
        MapperConfig(std::ifstream(path), path.substr(0, path.rfind('/') + 1)));
}

} // namespace stand_in
