#include "appliance/counts.h"

#include <algorithm>

#include "appliance/storage/stored_forms.h"
#include "npu/concat.h"

namespace npu::appliance {

Counts::Counts(std::string path) : path_(std::move(path)) {
    while (StateFile::exists(next_path()))
        open_next();
}

std::string Counts::next_path() const {
    return concat(path_, '-', stored_.size() + 1);
}

std::shared_ptr<Tally> Counts::open_next() {
    const auto file = std::make_shared<StateFile>(next_path());
    const auto store = [file](const Tally::Snapshot& counts) {
        if (file->write(to_text(counts)) || counts.unsettled.empty())
            return;
        file->write(to_text(Tally::Snapshot{counts.scene, counts.retired, {}, counts.leaves}));
    };
    stored_.push_back(
        {file, std::make_shared<Tally>(counts_from(file->take_earlier_text()), store)});
    return stored_.back().tally;
}

std::vector<std::shared_ptr<Tally>>
Counts::tallies_for(const std::vector<std::shared_ptr<const ZoneFile>>& files) {
    std::vector<std::shared_ptr<Tally>> chosen(files.size());
    for (const int least_known : {1, 0}) {
        for (size_t index = 0; index < files.size(); ++index) {
            if (chosen[index])
                continue;
            int most_known = least_known - 1;
            for (const Stored& stored : stored_) {
                const int known = stored.tally->count_known(*files[index]);
                if (known <= most_known ||
                    std::count(chosen.begin(), chosen.end(), stored.tally) > 0)
                    continue;
                most_known = known;
                chosen[index] = stored.tally;
            }
        }
    }
    for (auto& tally : chosen) {
        if (!tally)
            tally = open_next();
    }
    return chosen;
}

void Counts::sync() {
    for (const Stored& stored : stored_)
        stored.file->sync();
}

} // namespace npu::appliance
