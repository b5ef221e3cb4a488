// gst-npu gallery makes the file of named examples that npumatch reads.

#include "match/gallery.h"

#include "base/file.h"
#include "base/handle.h"
#include "cli/command.h"
#include "cli/folders.h"
#include "cli/model_options.h"
#include "cli/output.h"
#include "cli/output_files.h"
#include "infer/runner.h"
#include "media/picture_reader.h"

namespace npu::cli {

namespace {

struct Example {
    std::string name;
    std::string path;
};

std::vector<Example> examples_in(const std::string& folder) {
    if (!is_folder(folder))
        throw Error(Error::Kind::NotFound, folder, " is no folder. Give one with a folder of ",
                    "pictures for each name.");
    std::vector<Example> examples;
    for (const std::string& entry : files_in(folder)) {
        const bool is_group = is_folder(entry);
        const std::string name = is_group
                                     ? GlibString(g_filename_display_basename(entry.c_str())).get()
                                     : stem_of(entry);
        const size_t earlier = examples.size();
        for (const std::string& path : is_group ? files_in(entry) : std::vector{entry}) {
            if (is_picture_name(path))
                examples.push_back({name, path});
        }
        if (is_group && examples.size() == earlier)
            warn(concat(entry, " is left out, since no picture lies directly in it."));
    }
    if (examples.empty())
        throw Error(Error::Kind::NotFound, folder,
                    " has no pictures. Give it a folder of pictures ", "for each name.");
    return examples;
}

class MakeGallery : public Command {
public:
    void declare(Options& options) override {
        options.text("detector", "MODEL", "Take the largest object that this model finds",
                     detector_path_);
        options.number("margin", "Added to each side of that object, as in the pipeline", 0, 1,
                       margin_);
        options.flag("force", kForceHelp, force_);
        declare_model_options(options, model_);
        declare_pixel_options(options, pixels_);
    }

    Exit run(const Operands& operands) override {
        const std::vector<Example> examples = examples_in(operands[1]);
        OutputGuard guard(force_);
        guard.protect_model(operands[0]);
        guard.protect({detector_path_});
        for (const Example& example : examples)
            guard.protect({example.path});
        guard.check(operands[2]);

        Runner embedder(open_model(operands[0], model_, pixels_));
        embedder.expect_decoder();
        if (!detector_path_.empty())
            detector_.emplace(open_model(detector_path_, {}, {}));
        else if (embedder.model().alignment != Alignment::None)
            throw UsageError(operands[0], " needs its objects aligned. Give --detector, or ",
                             "--align none if the pictures are aligned crops.");

        std::optional<Gallery> gallery;
        std::map<std::string, int> counts;
        for (const auto& [name, path] : examples) {
            const auto results = embed(embedder, path);
            counts[name] += results ? 1 : 0;
            if (!results)
                continue;
            if (results->embeddings.empty())
                throw Error(Error::Kind::Model, operands[0], " gives no embedding. Use a feature ",
                            "extractor, or set --family embedding.");
            const std::vector<float>& values = results->embeddings[0].values;
            if (!gallery)
                gallery.emplace(embedder.model().embedding_identity(pixels_),
                                embedder.model().name(), values.size());
            gallery->add(name, values);
        }
        if (!gallery)
            throw Error(Error::Kind::Settings, "No picture of ", operands[1], " could be used.");
        save_file(operands[2], gallery->to_bytes());

        Table table({"", ">"});
        for (const auto& [name, count] : counts)
            table.add(name, concat(count));
        print_line(concat(operands[2], " has ", gallery->size(), " examples:"));
        table.print(2);
        return gallery->size() == examples.size() ? Exit::Success : Exit::CheckFailed;
    }

private:
    /// Nothing, with a warning, for a picture that cannot be used.
    std::optional<Results> embed(Runner& embedder, const std::string& path) {
        std::optional<Frame> frame;
        try {
            frame = read_picture(path);
        } catch (const Error& error) {
            warn(error.what());
            return std::nullopt;
        }
        if (!detector_)
            return embedder.run(frame->picture(), pixels_);
        const std::vector<Object> found = detector_->run(frame->picture()).objects;
        if (found.empty()) {
            warn(concat(detector_path_, " finds nothing in ", path, ", so that is left out."));
            return std::nullopt;
        }
        const auto is_smaller = [](const Object& a, const Object& b) {
            return a.box.width() * a.box.height() < b.box.width() * b.box.height();
        };
        if (found.size() > 1)
            warn(concat(path, " shows ", found.size(), " objects, and the largest is taken."));
        const Object& largest = *std::max_element(found.begin(), found.end(), is_smaller);
        const size_t needed = points_for(embedder.model().alignment);
        if (needed > 0 &&
            region_around(largest, 0, frame->image.size).parent_points.size() != needed)
            throw Error(Error::Kind::Settings, embedder.model().path,
                        " needs each object aligned by ", needed, " points, which ", detector_path_,
                        " does not give. Use a detector with landmarks.");
        return embedder.run_inside(largest, margin_, frame->picture(), pixels_);
    }

    std::string detector_path_;
    float margin_ = 0;
    bool force_ = false;
    StageSettings model_;
    PixelHints pixels_;
    std::optional<Runner> detector_;
};

const Listed<MakeGallery> kListed({"gallery", "MODEL FOLDER OUTPUT",
                                   "Make a gallery of examples for npumatch", R"(
FOLDER has a folder of pictures for each name. A picture directly in FOLDER
is named after its file. MODEL gives the embeddings, and only that very file can
use the gallery.

A picture that cannot be used is reported and left out, and the exit status is
then 1.

Example:
  gst-npu gallery arcface.onnx people/ people.gallery --detector scrfd.onnx
)"});

} // namespace

} // namespace npu::cli
