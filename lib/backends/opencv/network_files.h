#pragma once

#include <opencv2/dnn.hpp>

#include "model/backend.h"

namespace npu::opencv {

/// The files of a network in one of the formats that OpenCV reads.
class NetworkFiles {
public:
    virtual ~NetworkFiles() = default;

    virtual Signature describe() const = 0;
    /// May throw cv::Exception.
    virtual cv::dnn::Net read() const = 0;
    /// What to do if OpenCV refuses the network.
    virtual std::string advice() const = 0;
};

/// Darknet and Caffe keep a network's layers and weights apart; `path` may name either file.
std::unique_ptr<NetworkFiles> open_network_files(const std::string& path);

} // namespace npu::opencv
