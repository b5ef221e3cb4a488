#pragma once

#include <map>

#include "npu/results.h"

namespace npu::gst {

/// Joins other plugins' results to ours. An object that only went out and came back keeps all that
/// it had, and gains its track, classes and inner objects.
class Merger {
public:
    /// A class that comes without a number gets its place in `labels`, or else the next one free.
    explicit Merger(const std::vector<std::string>& labels = {});

    void merge(Results& own, Results foreign);

private:
    void merge(std::vector<Object>& own, std::vector<Object> foreign);
    void merge(std::vector<Classification>& own, std::vector<Classification> foreign);
    void number(Classification& found);

    std::map<std::string, int> class_ids_;
    int next_class_id_ = 0;
};

} // namespace npu::gst
