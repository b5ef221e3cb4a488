#pragma once

#include <list>
#include <map>

#include "appliance/recording/series.h"

namespace npu::appliance {

/// The recordings of a sink with max-files. It measures them in whole clips, and not in files: one
/// that was cut short takes only its share, so that it cannot push a whole one out.
///
/// A hidden file beside them has a line "NUMBER MILLIONTHS" for each change, oldest first. A
/// recording that it does not list counts as whole, and as older than those that it does.
class Ring {
public:
    enum class Numbers {
        Reused, ///< The lowest that is free. Unlisted files from max-files up are not the ring's.
        Rising, ///< They give the order, so only short clips are listed.
    };

    Ring(Series series, Numbers numbers) : series_(std::move(series)), numbers_(numbers) {}

    /// Before each connection. Reads the folder, unless it seems to be as the ring left it.
    void open(int max_files);

    int free_number();
    /// Makes it the newest clip, of `share` times the length of a whole one.
    void note(int number, double share);
    void forget(int number);
    /// For a sink that states no length: its size against that of the newest whole clip.
    double share_by_size(int number) const;
    /// Deletes the oldest clips while at least so many whole ones are left without them.
    void trim_to(int clips);

private:
    static constexpr int kWhole = 1'000'000;

    struct Clip {
        int number;
        int millionths;
    };

    void read(int max_files);
    void put(Clip clip);
    void write_list();
    std::string list_path() const { return series_.hidden_path(".lengths"); }
    bool is_listed(const Clip& clip) const;

    const Series series_;
    const Numbers numbers_;
    std::list<Clip> clips_; ///< Oldest first.
    std::map<int, std::list<Clip>::iterator> by_number_;
    int64_t total_ = 0;
    int all_taken_below_ = 0;

    size_t listed_lines_ = 0;
    int64_t list_size_ = -1;
};

/// By their sinks' location.
using Rings = std::map<std::pair<std::string, Ring::Numbers>, Ring>;

} // namespace npu::appliance
