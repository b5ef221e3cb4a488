#pragma once

#include <map>

#include "devices/self_test.h"

namespace npu::cli {

struct BoardTests {
    std::vector<SelfTest> tests;
    /// What the drivers say while the camera runs, and which files they are, by path.
    std::map<std::string, std::string> files;
};

/// Tries the camera, the scaler and the encoders. Nothing if this is no such board.
/// `model` is a build of the bundled one that runs here, or empty.
std::optional<BoardTests> test_board(const std::string& model);

} // namespace npu::cli
