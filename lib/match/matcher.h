#pragma once

#include "match/gallery.h"
#include "results/ballot.h"
#include "results/object_memory.h"

namespace npu {

/// Gives the attribute "name" to whatever has an embedding in the frames of one stream.
class Matcher {
public:
    /// `stage` signs the attributes.
    Matcher(const std::string& gallery_path, std::string stage);

    /// Throws unless one of the stages has the gallery's model.
    void name(Results& results, float threshold);

private:
    struct History {
        std::vector<float> last_values; ///< A track carries these until it is inferred again.
        Ballot ballot;
    };

    std::string find_stage(const std::vector<StageReport>& stages) const;
    const Embedding* own_among(const std::vector<Embedding>& embeddings) const;
    const Ballot::Entry& vote(Ballot& ballot, const Embedding& embedding) const;
    void name(Object& object);

    std::string path_;
    Gallery gallery_;
    std::string stage_;
    float threshold_ = 0;
    std::string own_stage_; ///< The one with the gallery's model.
    uint64_t frames_ = 0;
    ObjectMemory<History> histories_;
};

} // namespace npu
