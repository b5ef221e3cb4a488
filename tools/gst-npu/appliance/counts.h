#pragma once

#include "appliance/storage/state_file.h"
#include "track/tally.h"

namespace npu::appliance {

/// The stored counts of one pipeline: a tally for each npuzones that it has had.
class Counts {
public:
    /// The files are `path`-1, `path`-2 and so on.
    explicit Counts(std::string path);

    /// One for each file: the tally that knows most of its zones, so that the counts stay with
    /// their zones when elements are added, renamed or moved.
    std::vector<std::shared_ptr<Tally>>
    tallies_for(const std::vector<std::shared_ptr<const ZoneFile>>& files);
    void sync();

private:
    struct Stored {
        std::shared_ptr<StateFile> file;
        std::shared_ptr<Tally> tally;
    };

    std::string next_path() const;
    std::shared_ptr<Tally> open_next();

    const std::string path_;
    std::vector<Stored> stored_;
};

} // namespace npu::appliance
