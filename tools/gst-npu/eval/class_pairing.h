#pragma once

#include "eval/dataset.h"
#include "model/description.h"

namespace npu::cli {

/// Which of a data set's categories each class of a model stands for.
struct ClassPairing {
    std::vector<std::optional<int>> categories; ///< By class.
    const char* method = "";                    ///< "name", "order" or "number".
    std::vector<std::string> warnings{};

    std::optional<int> category_of(int class_id) const;
};

/// Goes by names. Where they are missing or spelt differently, and the counts agree, it goes by
/// order. `only` is the text of --classes.
ClassPairing pair_classes(const Description& model, const Dataset& dataset,
                          const std::string& only);

} // namespace npu::cli
