#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include <gmock/gmock.h>

#include "npu/error.h"
#include "npu/results.h"

namespace npu {

inline std::ostream& operator<<(std::ostream& out, const Object& object) {
    return out << "class " << object.class_id << " at " << object.box.x1 << ',' << object.box.y1
               << ',' << object.box.x2 << ',' << object.box.y2 << " scoring " << object.score;
}

} // namespace npu

namespace npu::test {

/// The text of the Error that `action` throws.
template <typename Action>
std::string error_of(Action action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "(nothing was thrown)";
}

inline testing::Matcher<const Object&> is_object(int class_id, float score, Box box,
                                                 float pixels = 0.01F) {
    return testing::Truly([=](const Object& found) {
        const auto near = [&](float a, float b) { return std::abs(a - b) <= pixels; };
        return found.class_id == class_id && std::abs(found.score - score) < 0.02F &&
               near(found.box.x1, box.x1) && near(found.box.y1, box.y1) &&
               near(found.box.x2, box.x2) && near(found.box.y2, box.y2);
    });
}

/// A path below the folder that `variable` names, or nothing if it is unset.
inline std::string path_in(const char* variable, const std::string& relative) {
    const char* folder = std::getenv(variable);
    return folder && std::filesystem::is_directory(folder) ? folder + ("/" + relative) : "";
}

class TemporaryFolder {
public:
    TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "gst-npu-XXXXXX") {
        if (!mkdtemp(path_.data()))
            throw std::runtime_error("cannot make a temporary folder");
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    std::string path_of(const std::string& name) const { return path_ + "/" + name; }

    std::string write(const std::string& name, std::string_view content) const {
        std::ofstream(path_of(name), std::ios::binary) << content;
        return path_of(name);
    }

private:
    std::string path_;
};

} // namespace npu::test
