#include "devices/self_test.h"

#include <algorithm>

#include "cli/output.h"
#include "cli/progress.h"
#include "decoders/common/shared_keys.h"
#include "media/picture_reader.h"

namespace npu::cli {

namespace {

using Outcome = SelfTest::Outcome;

struct Code {
    int class_id;
    const char* name;
    Box box;
};

/// Where the generator put them in media/codes.jpg.
constexpr Code kCodes[] = {{0, "QR code", {86.2F, 50.9F, 352.9F, 321.8F}},
                           {1, "barcode", {405.5F, 128.9F, 607.1F, 218.8F}},
                           {2, "ArUco marker", {511.2F, 272.8F, 585.1F, 356.3F}}};
constexpr float kLeastIou = 0.75F;
constexpr float kLeastScore = 0.5F;

void run(const BackendState& backend, SelfTest& test) {
    if (test.model.empty()) {
        test.detail = concat("Compile codes.onnx into a ", backend.extensions[0],
                             " file, and name that after --self-test.");
        return;
    }
    try {
        Runner runner = runner_for(test, backend.name);
        const Frame frame = read_picture(bundled_file("media/codes.jpg"));
        judge_codes(runner.run(frame.picture()).objects, test);
    } catch (const Error& error) {
        test.outcome = Outcome::Failed;
        test.detail = error.what();
    }
}

} // namespace

Runner runner_for(const SelfTest& test, const std::string& backend) {
    StageSettings settings;
    settings.model = test.model;
    settings.backend = backend;
    settings.requests = 1;
    Settings decoding;
    decoding.set(kScoreThreshold.name, number_text(kLeastScore));
    return Runner(open_stage(settings), decoding);
}

void judge_codes(const std::vector<Object>& objects, SelfTest& test) {
    std::vector<const char*> missed;
    float least_iou = 1;
    for (const Code& code : kCodes) {
        float best = 0;
        for (const Object& object : objects)
            best = std::max(best, object.class_id == code.class_id ? iou(object.box, code.box) : 0);
        if (best < kLeastIou)
            missed.push_back(code.name);
        least_iou = std::min(least_iou, best);
    }
    const size_t found = std::size(kCodes) - missed.size();
    const bool is_right = missed.empty() && objects.size() == found;
    test.outcome = is_right ? Outcome::Passed : Outcome::Failed;
    test.detail = concat("It finds ", found, " of ", std::size(kCodes), " codes");
    if (is_right)
        test.detail += concat(", with an IoU of at least ", fixed(least_iou, 2), ".");
    else
        test.detail += concat(missed.empty() ? "" : " (not: " + join(missed, ", ") + ")", " and ",
                              objects.size() - found, " other boxes. Use gst-npu compare on it ",
                              "and codes.onnx.");
}

std::vector<SelfTest> run_self_tests(const std::vector<BackendState>& backends,
                                     const std::vector<std::string>& builds) {
    for (const std::string& build : builds)
        choose_backend(build, "");

    // The CPU's backends share a format, and a user needs only one of them.
    const auto is_untestable_build = [&](const std::string& model) {
        return std::count(builds.begin(), builds.end(), model) > 0 &&
               std::none_of(backends.begin(), backends.end(), [&](const BackendState& backend) {
                   return backend.problem.empty() && backend.takes(model);
               });
    };

    std::vector<SelfTest> tests;
    ProgressBar progress("Testing", backends.size());
    for (const BackendState& backend : backends) {
        std::vector<std::string> models;
        std::copy_if(builds.begin(), builds.end(), std::back_inserter(models),
                     [&](const std::string& build) { return backend.takes(build); });
        // A replay has nothing to test but a dump that is named.
        if (models.empty() && backend.name != "replay")
            models.push_back(bundled_model_for(backend));
        for (const std::string& model : models) {
            if (backend.problem.empty())
                run(backend, tests.emplace_back(SelfTest{backend.name, model}));
            else if (is_untestable_build(model))
                tests.push_back({backend.name, model, Outcome::Failed, backend.problem});
        }
        progress.advance();
    }
    return tests;
}

} // namespace npu::cli
