// gst-npu dump saves the tensors of a run.

#include <algorithm>
#include <iomanip>

#include "base/file.h"
#include "cli/command.h"
#include "cli/model_options.h"
#include "cli/output_files.h"
#include "cli/progress.h"
#include "cli/subgraph.h"
#include "dump/dump_sources.h"
#include "inspect/tensor_json.h"
#include "media/picture_reader.h"

namespace npu::cli {

namespace {

Json json_of(const Dump& dump) {
    Json tensors = Json::array();
    for (const DumpedTensor& tensor : dump.tensors) {
        tensors.push_back(tensor_json(tensor.info));
        tensors.back()["role"] = name_in(kTensorRoles, tensor.role);
        tensors.back()["file"] = tensor.file;
    }
    return {{"folder", dump.folder}, {"input", dump.origin.input}, {"tensors", tensors}};
}

void print(const Dump& dump) {
    Table table({"", "", "", ""});
    size_t layers = 0;
    uint64_t bytes = 0;
    for (const auto& [role, info, file] : dump.tensors) {
        bytes += info.byte_size();
        if (role == TensorRole::Layer)
            ++layers;
        else
            table.add(name_in(kTensorRoles, role), name_of(info.type), to_string(info.shape), file);
    }
    print_line("Wrote ", GlibString(g_format_size(bytes)).get(), " to ", dump.folder, " from ",
               dump.origin.input, layers > 0 ? concat(", with ", layers, " inner layers") : "");
    table.print(2);
}

class DumpCommand : public Command {
public:
    void declare(Options& options) override {
        options.text("output,o", "FOLDER", "New or empty (default: the model's name, and -dump)",
                     folder_);
        options.flag("outputs-only", "Leave out the inner layers", settings_.outputs_only);
        options.integer("frame", "The frame of a video", 0, G_MAXINT, settings_.frame);
        declare_subgraph_option(options, subgraph_);
        options.json(json_);
        declare_model_options(options, settings_.model);
        declare_pixel_options(options, settings_.pixels);
    }

    Exit run(const Operands& operands) override {
        reserve_stdout();
        settings_.model.model = operands[0];
        settings_.model.requests = 1;
        const auto files = list_inputs({operands.begin() + 1, operands.end()});
        const auto source =
            subgraph_ == kWholeModel ? whole_model(settings_) : one_subgraph(settings_, subgraph_);
        const size_t each = source->input_count();
        if (files.size() % each != 0)
            throw UsageError("The subgraph has ", each, " inputs, and ", files.size(),
                             " files are given. Give one for each, sorted by the inputs' names.");

        const size_t runs = files.size() / each;
        const std::string top = folder_.empty() ? stem_of(operands[0]) + "-dump" : folder_;
        create_empty_folder(top);
        Json dumps = Json::array();
        ProgressBar progress("Tensors saved", 0);
        for (size_t run = 0; run < runs; ++run) {
            const auto first = files.begin() + run * each;
            const Dump dump = record(
                *source, {first, first + each},
                runs == 1 ? top : concat(top, "/", std::setw(4), std::setfill('0'), run), progress);
            if (json_)
                dumps.push_back(json_of(dump));
            else
                print(dump);
        }
        if (json_)
            print_json({{"dumps", dumps}});
        return Exit::Success;
    }

private:
    static Dump record(DumpSource& source, const std::vector<std::string>& files,
                       const std::string& folder, ProgressBar& progress) {
        DumpWriter writer(folder);
        DumpOrigin origin = source.run(files, [&](TensorRole role, const TensorView& tensor) {
            writer.add(role, tensor);
            progress.advance();
        });
        if (const std::string text = source.description(); !text.empty())
            save_file(concat(folder, "/", kDumpIndex, ".modelinfo"), text);
        return writer.finish(std::move(origin));
    }

    DumpSettings settings_;
    std::string folder_;
    int subgraph_ = kWholeModel;
    bool json_ = false;
};

const Listed<DumpCommand> kListed({"dump", "MODEL INPUT...", "Save the tensors of a run", R"(
It writes the input, the inner layers that the backend can give and the outputs
as .npy files, and their quantisation in dump.json. An INPUT is a picture, a
video or a folder of them. Any other file is the input tensor itself: an .npy,
or bare values as xdputil run takes them. Several runs get numbered folders.

A dump is also a model that always gives these outputs, on any machine.

Examples:
  gst-npu dump yolov8n.cvimodel dog.jpg -o board
  gst-npu dump net.xmodel --subgraph 3 input0.bin input1.bin
  gst-npu detect board dog.jpg
)"});

} // namespace

} // namespace npu::cli
