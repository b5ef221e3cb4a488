// Tracks the detections of a MOTChallenge sequence with nputrack's defaults, and prints the tracks
// in the same format.

#include <cstdio>
#include <fstream>
#include <map>

#include "base/parse.h"
#include "track/tracker.h"

int main(int argc, char** argv) try {
    using namespace npu;
    if (argc != 6) {
        std::fprintf(stderr, "Usage: %s DETECTIONS WIDTH HEIGHT FPS INTERVAL\n", argv[0]);
        return 2;
    }
    const auto number = [&](int index) { return parse_int(argv[index], 1, 16384, "An argument"); };
    const Size size{number(2), number(3)};
    const uint64_t period_ns = 1'000'000'000 / number(4);
    const int interval = number(5);

    std::map<int, std::vector<Object>> detections;
    std::ifstream file(argv[1]);
    for (std::string line; std::getline(file, line);) {
        const std::vector<float> row = parse_numbers(line, argv[1]);
        detections[static_cast<int>(row.at(0))].push_back(
            {{0, "person", row.at(6)}, {row[2], row[3], row[2] + row[4], row[3] + row[5]}});
    }

    Tracker tracker;
    for (int frame = 1; !detections.empty() && frame <= detections.rbegin()->first; ++frame) {
        Results results;
        results.stages = {{"", (frame - 1) % interval == 0}};
        if (results.inferred())
            results.objects = detections[frame];
        tracker.track(results, {size, frame * period_ns}, {});
        for (const Object& object : results.objects) {
            if (const Box& box = object.box; object.track_id)
                std::puts(concat(frame, ',', *object.track_id, ',', box.x1, ',', box.y1, ',',
                                 box.width(), ',', box.height(), ",1,-1,-1,-1")
                              .c_str());
        }
    }
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
