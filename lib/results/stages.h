#pragma once

#include <string_view>

#include "npu/results.h"

namespace npu {

/// Marks what one stage found with its name.
void sign(Results& found, const std::string& stage);

/// Adds "-2", "-3"... to the name of the one stage of `found`, if an earlier stage has that name.
void name_apart(Results& found, const std::vector<StageReport>& earlier);

/// As Results::inferred(), but not for results that a resting model repeats.
bool has_model_run(const Results& results);

/// Throws if none of the stages can find one of `classes`: labels or numbers that `origin` gives.
void expect_classes(const std::vector<std::string>& classes, const std::vector<StageReport>& stages,
                    std::string_view origin);

/// Notices that the stages of a running stream no longer find a class that a setting names, as
/// after a change of model. Their first labels are for expect_classes().
class ClassWatch {
public:
    enum class Stages { All, Outermost };

    explicit ClassWatch(Stages watched = Stages::All) : watched_(watched) {}

    void add(const std::vector<std::string>& classes, const std::string& origin);
    /// A warning for each class that was lost with this frame.
    std::vector<std::string> notice(const std::vector<StageReport>& stages);

private:
    struct Wanted {
        std::string name;
        std::string origin;
        bool is_found = false;
    };

    Stages watched_;
    std::vector<Wanted> wanted_;
    std::vector<std::shared_ptr<const std::vector<std::string>>> labels_; ///< Of each stage.
};

} // namespace npu
