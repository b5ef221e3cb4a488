#include "devices/board_test.h"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "cli/output.h"
#include "infer/runner.h"
#include "media/picture_reader.h"

namespace npu::cli {

namespace {

using Outcome = SelfTest::Outcome;

/// Enough for the exposure to settle.
constexpr int kCameraFrames = 30;
constexpr Size kCameraSize{640, 360};

constexpr const char* kTellingFiles[] = {"/etc/os-release",
                                         "/proc/version",
                                         "/proc/device-tree/model",
                                         "/proc/meminfo",
                                         "/proc/modules",
                                         "/proc/self/maps",
                                         "/proc/mipi-rx",
                                         "/proc/cvitek/vi",
                                         "/proc/cvitek/vpss",
                                         "/proc/cvitek/vb",
                                         "/proc/umap/vpss",
                                         "/proc/umap/vb",
                                         "/proc/umap/venc",
                                         "/proc/media-mem",
                                         "/mnt/data/sensor_cfg.ini",
                                         "/sys/kernel/debug/ion/cvi_carveout_heap_dump/summary"};

void read_files(BoardTests& all) {
    for (const char* path : kTellingFiles) {
        std::ostringstream text;
        if (text << std::ifstream(path).rdbuf())
            all.files[path] = text.str();
    }
}

int brightness_of(const Image& image) {
    const Component& first = info_of(image.format).components[0];
    int64_t sum = 0;
    for (int y = 0; y < image.size.height; ++y)
        sum += *image.sample(first, y * image.size.width / image.size.height, y);
    return static_cast<int>(sum / image.size.height);
}

void try_camera(board::Board& board, BoardTests& all, SelfTest& test) {
    std::string warnings;
    board::CameraSettings settings;
    settings.warn = [&](const std::string& text) { warnings += " " + text; };
    const auto camera = board.open_camera(settings);
    auto mode = camera->sensor_mode();
    test.detail = mode ? concat("The ", mode->size, " sensor") : "Another program's channel";
    if (mode) {
        mode->size = kCameraSize;
        camera->set_mode(*mode);
    }
    const auto take = [&] { return camera->take([] { return false; }); };
    try {
        for (int count = 0; count < kCameraFrames; ++count)
            take();
    } catch (const Error&) {
        read_files(all);
        throw;
    }
    read_files(all);
    test.detail += concat(" gives frames, with a brightness of ", brightness_of(take()->image()),
                          " in 255.", warnings);
}

/// The photo is 4:2:0, as is what the board takes in its place.
std::shared_ptr<board::Frame> copy_to_board(board::Board& board, const Image& image) {
    const PixelFormat format = board.format_for(image.format);
    auto frame = board.make_pool({format, image.size, 0, 1, image.colorimetry}, 1)->take();
    const Image copy = frame->image();
    for (int index = 0; index < 3; ++index) {
        const Component& from = info_of(image.format).components[index];
        const Component& to = info_of(format).components[index];
        for (int y = 0; y < image.size.height; y += 1 << from.shift_y) {
            for (int x = 0; x < image.size.width; x += 1 << from.shift_x)
                *copy.sample(to, x, y) = *image.sample(from, x, y);
        }
    }
    frame->flush();
    return frame;
}

void try_scaler(board::Board& board, const Frame& photo, SelfTest& test) {
    if (test.model.empty()) {
        test.outcome = Outcome::Skipped;
        test.detail = "It needs a build of the bundled model that passes on the accelerator.";
        return;
    }
    const auto frame = copy_to_board(board, photo.image);
    Picture picture = photo.picture();
    picture.on_board = frame.get();
    Runner runner = runner_for(test);
    runner.use_scaler({ScalerChoice::Hardware});
    judge_codes(runner.run(picture).objects, test);
}

void try_encoder(board::Board& board, board::Codec codec, const Image& image, SelfTest& test) {
    const auto frame = copy_to_board(board, image);
    const auto encoder = board.open_encoder(
        {codec, {image.format, image.size, 30, 1, image.colorimetry}, {}, 1000, 60, 85});
    const board::EncodedFrame first = encoder->encode(*frame, false);
    const board::EncodedFrame second = encoder->encode(*frame, false);
    const board::EncodedFrame forced = encoder->encode(*frame, true);
    const bool is_jpeg = codec == board::Codec::Jpeg;
    const std::vector<uint8_t> start =
        is_jpeg ? std::vector<uint8_t>{0xff, 0xd8} : std::vector<uint8_t>{0, 0};
    const auto starts_well = [&](const board::EncodedFrame& each) {
        return each.bytes.size() > start.size() &&
               std::equal(start.begin(), start.end(), each.bytes.begin());
    };
    const bool has_its_keys = first.is_key && second.is_key == is_jpeg && forced.is_key;
    test.detail = concat("Three frames take ", first.bytes.size(), ", ", second.bytes.size(),
                         " and ", forced.bytes.size(), " bytes.");
    if (!has_its_keys || !starts_well(first) || !starts_well(second)) {
        test.outcome = Outcome::Failed;
        test.detail +=
            has_its_keys ? " They do not start as they should." : " The wrong ones are key frames.";
    }
}

} // namespace

std::optional<BoardTests> test_board(const std::string& model) {
    BoardTests all;
    const auto attempt = [&](const char* part, const std::string& used, const auto& body) {
        SelfTest test{part, used, Outcome::Passed};
        try {
            body(test);
        } catch (const Error& error) {
            test = {part, used, Outcome::Failed, error.what()};
        }
        all.tests.push_back(test);
    };

    board::Board* board = nullptr;
    try {
        board = &board::find_board();
    } catch (const Error& error) {
        if (error.kind() == Error::Kind::NotFound)
            return std::nullopt;
        all.tests.push_back({"board", "", Outcome::Failed, error.what()});
    }
    read_files(all);
    if (!board)
        return all;

    attempt("camera", "", [&](SelfTest& test) { try_camera(*board, all, test); });
    const Frame photo = read_picture(bundled_file("media/codes.jpg"));
    attempt("scaler", model, [&](SelfTest& test) { try_scaler(*board, photo, test); });
    constexpr Choice<board::Codec> kCodecs[] = {
        {"h264", board::Codec::H264}, {"h265", board::Codec::H265}, {"jpeg", board::Codec::Jpeg}};
    for (const auto& codec : kCodecs)
        attempt(codec.name, "",
                [&](SelfTest& test) { try_encoder(*board, codec.value, photo.image, test); });
    return all;
}

} // namespace npu::cli
