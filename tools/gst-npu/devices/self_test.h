#pragma once

#include "base/parse.h"
#include "devices/backends.h"
#include "infer/runner.h"

namespace npu::cli {

struct SelfTest {
    enum class Outcome { Passed, Failed, Skipped };

    std::string backend; ///< Or a part of the board.
    std::string model;
    Outcome outcome = Outcome::Skipped;
    std::string detail{};
};

inline constexpr Choice<SelfTest::Outcome> kOutcomes[] = {{"passed", SelfTest::Outcome::Passed},
                                                          {"failed", SelfTest::Outcome::Failed},
                                                          {"skipped", SelfTest::Outcome::Skipped}};

Runner runner_for(const SelfTest& test, const std::string& backend = "");
/// Sets the outcome by what the bundled model has found in the bundled picture.
void judge_codes(const std::vector<Object>& objects, SelfTest& test);

/// Runs the bundled model on a bundled picture, on each usable backend, and checks its boxes.
/// `builds` are the owner's own builds of that model, and come before those that are bundled.
std::vector<SelfTest> run_self_tests(const std::vector<BackendState>& backends,
                                     const std::vector<std::string>& builds);

} // namespace npu::cli
