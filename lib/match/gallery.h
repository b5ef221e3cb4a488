#pragma once

#include "npu/results.h"

namespace npu {

/// Named examples of one model's embeddings. docs/matching.md has the file's format.
class Gallery {
public:
    static constexpr size_t kMaxExamples = 1'000'000;

    struct Match {
        const std::string& name;
        float cosine;
    };

    /// Throws if the file is no gallery, or damaged.
    static Gallery read(const std::string& path);

    Gallery(uint64_t model, std::string model_name, size_t length);

    void add(const std::string& name, const std::vector<float>& values);
    std::string to_bytes() const;

    size_t size() const { return names_.size(); }
    const std::string& model_name() const { return model_name_; }
    uint64_t model() const { return model_; }
    size_t length() const { return length_; }
    /// The gallery is not empty, and `values` has its length.
    Match nearest(const std::vector<float>& values) const;

private:
    size_t padded_length() const;
    void append_unit(const std::vector<float>& values, std::vector<int16_t>& to) const;

    uint64_t model_;
    std::string model_name_;
    size_t length_;
    std::vector<std::string> names_;
    std::vector<int16_t> examples_; ///< Each has a length of 32767, and is padded with zeros.
};

} // namespace npu
