// gst-npu devices tells what this machine has, and how to use it.

#include <algorithm>

#include <gst/gst.h>

#include "base/file.h"
#include "base/handles.h"
#include "cli/command.h"
#include "cli/json.h"
#include "devices/board_test.h"
#include "devices/machine.h"
#include "devices/self_test.h"
#include "inspect/inspection.h"

namespace npu::cli {

namespace {

Json details_of(const BackendState& backend) {
    return backend.report.details.empty() ? Json::object() : Json::parse(backend.report.details);
}

/// An accelerator's build if there is one, else the one for the CPU. An archive may have neither,
/// and then the name only stands for the user's own.
std::string best_bundled_model(const std::vector<BackendState>& backends) {
    std::string model = bundled_file("models/codes.onnx");
    for (const BackendState& backend : backends) {
        if (backend.problem.empty() && !bundled_model_for(backend).empty())
            model = bundled_model_for(backend);
    }
    if (file_exists(model))
        return model;
    for (const BackendState& backend : backends) {
        if (backend.is_installed && !backend.extensions.empty() && backend.name != "replay")
            return "MODEL" + backend.extensions[0];
    }
    return "MODEL";
}

Workload workload_for(const std::string& model, const std::vector<BackendState>& backends) {
    Workload work;
    work.model = model.empty() ? best_bundled_model(backends) : model;
    work.clip = bundled_file("media/codes.webm");
    if (!model.empty()) {
        StageSettings settings;
        settings.model = model;
        const Inspection found = inspect(settings);
        if (const char* decoder = found.description ? element_for(*found.description) : nullptr)
            work.decoder = decoder;
        else
            warn(found.failure ? found.failure->what() : found.description->why_no_decoder);
    }

    const auto runner = std::find_if(backends.begin(), backends.end(), [&](const auto& backend) {
        return backend.problem.empty() && backend.takes(work.model);
    });
    if (runner == backends.end())
        warn(concat("No backend here can run ", work.model, ". Name a model that one can."));
    else if (const int cores = details_of(*runner).value("kernels", Json::array()).size();
             cores > 1)
        work.requests = 2 * cores;
    return work;
}

/// Every device ends with these two keys.
Json with_state(Json json, const std::string& problem) {
    json["usable"] = problem.empty();
    json["problem"] = or_null(problem);
    return json;
}

Json json_of(const Camera& camera) {
    Json modes = Json::array();
    for (const CameraMode& mode : camera.modes)
        modes.push_back({{"format", mode.fourcc},
                         {"width", mode.size.width},
                         {"height", mode.size.height},
                         {"fps", mode.fps > 0 ? Json(mode.fps) : Json()}});
    return with_state({{"device", camera.device},
                       {"name", camera.name},
                       {"driver", camera.driver},
                       {"modes", modes}},
                      camera.problem);
}

const char* type_of(const Plane& plane) {
    return plane.is_primary ? "primary" : "overlay";
}

Json json_of(const Display& display) {
    Json modes = Json::array();
    for (const Size& size : display.modes)
        modes.push_back({{"width", size.width}, {"height", size.height}});
    Json planes = Json::array();
    for (const Plane& plane : display.planes)
        planes.push_back({{"id", plane.id}, {"type", type_of(plane)}, {"formats", plane.formats}});
    return with_state({{"device", display.device},
                       {"driver", display.driver},
                       {"connector", display.connector},
                       {"connector_id", display.connector_id},
                       {"width", display.size.width},
                       {"height", display.size.height},
                       {"refresh_hz", display.refresh_hz},
                       {"modes", modes},
                       {"planes", planes}},
                      display.problem);
}

Json json_of(const BackendState& backend) {
    return with_state({{"name", backend.name},
                       {"extensions", backend.extensions},
                       {"runtime", backend.report.runtime},
                       {"details", details_of(backend)}},
                      backend.problem);
}

Json json_of(const SelfTest& test) {
    return {{"backend", test.backend},
            {"model", test.model},
            {"result", name_in(kOutcomes, test.outcome)},
            {"detail", test.detail}};
}

template <typename T>
Json list_of(const std::vector<T>& items) {
    Json list = Json::array();
    for (const T& item : items)
        list.push_back(json_of(item));
    return list;
}

/// Formats that have the same sizes and rates share a line.
void print_modes(const std::vector<CameraMode>& modes) {
    std::map<std::string, std::string> sizes;
    for (const CameraMode& mode : modes)
        sizes[mode.fourcc] += concat(mode.size, mode.fps > 0 ? "@" + fixed(mode.fps, 0) : "", " ");
    std::map<std::string, std::vector<std::string>> formats;
    for (const auto& [fourcc, list] : sizes)
        formats[list].push_back(fourcc);
    for (const auto& [list, fourccs] : formats)
        print_line("    ", join(fourccs, " "), ": ", trim(list));
}

void print(const Display& display) {
    std::string line = "  " + display.device;
    const std::string mode =
        display.size.width > 0 ? concat(display.size, "@", display.refresh_hz) : "usable";
    for (const std::string& word :
         {display.driver, display.connector, display.problem.empty() ? mode : display.problem})
        line += word.empty() ? "" : "  " + word;
    print_line(line);
    std::string modes;
    for (const Size& size : display.modes)
        modes += concat(" ", size);
    if (!modes.empty())
        print_line("    modes:", modes);
    for (const Plane& plane : display.planes)
        print_line("    ", type_of(plane), " plane ", plane.id, ": ", join(plane.formats, " "));
}

void print(const Machine& machine) {
    print_line("Cameras", machine.cameras.empty() && !machine.has_vpss ? ": none with V4L2" : "");
    if (machine.has_vpss)
        print_line("  npuvpsssrc  the board's own, which --self-test tries");
    for (const Camera& camera : machine.cameras) {
        print_line("  ", camera.device,
                   camera.driver.empty() ? "" : concat("  ", camera.name, " (", camera.driver, ")"),
                   camera.problem.empty() ? "" : "  " + camera.problem);
        print_modes(camera.modes);
    }
    print_raw("\n");
    print_line("Displays", machine.displays.empty()
                               ? ": none with DRM. If there is one, load its driver with modprobe."
                               : "");
    for (const Display& display : machine.displays)
        print(display);
}

/// A list's items are shown one after another, since each has a name of its own.
void add_details(const Json& json, const std::string& indent, Table& table) {
    for (const auto& entry : json.items()) {
        const Json& value = entry.value();
        if (json.is_array()) {
            add_details(value, indent, table);
        } else if (value.is_structured()) {
            table.add(indent + entry.key());
            add_details(value, indent + "  ", table);
        } else {
            table.add(indent + entry.key(),
                      value.is_string() ? value.get<std::string>() : value.dump());
        }
    }
}

void print(const std::vector<BackendState>& backends) {
    print_line("Backends");
    Table table({"", "", ""});
    for (const BackendState& backend : backends)
        table.add(backend.name, backend.problem.empty() ? "usable" : "unusable",
                  backend.problem.empty() ? backend.report.runtime : backend.problem);
    table.print(2);
    for (const BackendState& backend : backends) {
        if (backend.report.details.empty())
            continue;
        print_raw("\n");
        print_line(backend.report.runtime);
        Table details({"", ""});
        add_details(details_of(backend), "", details);
        details.print(2);
    }
}

void print(const std::vector<SelfTest>& tests) {
    print_line("Self-test", tests.empty() ? ": no backend is usable" : "");
    Table table({"", "", ""});
    for (const SelfTest& test : tests)
        table.add(test.backend, name_in(kOutcomes, test.outcome), test.detail);
    table.print(2);
}

bool have_passed(const std::vector<SelfTest>& tests) {
    const auto any = [&](SelfTest::Outcome outcome) {
        return std::any_of(tests.begin(), tests.end(),
                           [&](const SelfTest& test) { return test.outcome == outcome; });
    };
    return any(SelfTest::Outcome::Passed) && !any(SelfTest::Outcome::Failed);
}

std::string model_on_board(const std::vector<SelfTest>& tests) {
    for (const SelfTest& test : tests) {
        if ((test.backend == "cvi" || test.backend == "nnie") &&
            test.outcome == SelfTest::Outcome::Passed)
            return test.model;
    }
    return "";
}

void write_report(const std::string& path, Json json, const BoardTests& board) {
    json["gst_npu"] = NPU_VERSION;
    json["gstreamer"] = GlibString(gst_version_string()).get();
    json["files"] = board.files;
    const std::string text = json_text(json, 2) + "\n";
    if (GlibError error; !g_file_set_contents(path.c_str(), text.data(), text.size(), error.out()))
        throw Error(Error::Kind::Write, "Cannot write the report: ", error->message,
                    ". Name another file with --report.");
    note(concat("Wrote ", path, ", to attach to a bug. It holds no picture."));
}

class Devices : public Command {
public:
    void declare(Options& options) override {
        options.flag("status", "Add the registers of each DPU core", status_);
        options.flag("self-test", "Try each backend, and a board's video hardware", self_test_);
        options.text("report", "FILE", "Where a board's self-test goes (gst-npu-report.json)",
                     report_);
        options.json(json_);
    }

    Exit run(const Operands& models) override {
        reserve_stdout();
        if (models.size() > 1 && !self_test_)
            throw UsageError("Only --self-test takes several models.");
        const Machine machine = look_around();
        const auto backends = probe_backends(status_);
        const Workload work = workload_for(models.empty() ? "" : models[0], backends);
        const auto line = launch_line(machine, work);
        const auto recording = recording_line(machine, work);
        auto tests = self_test_ ? run_self_tests(backends, models) : std::vector<SelfTest>();
        const auto board = self_test_ ? test_board(model_on_board(tests)) : std::nullopt;
        if (board)
            tests.insert(tests.end(), board->tests.begin(), board->tests.end());

        Json json = {{"cameras", list_of(machine.cameras)},
                     {"displays", list_of(machine.displays)},
                     {"backends", list_of(backends)},
                     {"launch", launch_command(line)},
                     {"record", recording.empty() ? Json() : Json(launch_command(recording))}};
        if (self_test_)
            json["self_test"] = list_of(tests);
        if (json_) {
            print_json(json);
        } else {
            print(machine);
            print_raw("\n");
            print(backends);
            print_raw("\n");
            print_line("Launch line");
            print_line("  ", launch_command(line));
            if (!recording.empty()) {
                print_line("To record with the hardware encoder");
                print_line("  ", launch_command(recording));
            }
            if (self_test_) {
                print_raw("\n");
                print(tests);
            }
        }
        warn_of(missing_elements(line));
        warn_of(missing_elements(recording));
        if (const std::string reason = why_converted(machine); !reason.empty())
            warn(reason);
        if (board)
            write_report(report_, std::move(json), *board);
        return !self_test_ || have_passed(tests) ? Exit::Success : Exit::CheckFailed;
    }

private:
    bool status_ = false;
    bool self_test_ = false;
    bool json_ = false;
    std::string report_ = "gst-npu-report.json";
};

const Listed<Devices> kListed({"devices", "[MODEL...]", "List cameras, displays and backends", R"(
It says why a backend is unusable, gives what xdputil query and status give for
a DPU, and prints a launch line that fits this machine, with MODEL or the
bundled model.

--self-test ends with status 1 if a backend fails or none can be tested. For a
DPU or NNIE, MODEL is your own build of the bundled codes.onnx. On a board it
also tries the camera, the scaler and the encoders, and writes a report.

Examples:
  gst-npu devices yolov8n.xmodel
  gst-npu devices --self-test codes.xmodel
)"});

} // namespace

} // namespace npu::cli
