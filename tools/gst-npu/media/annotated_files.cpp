#include "media/annotated_files.h"

#include "base/file.h"

namespace npu::cli {

namespace {

const char* extension_for(const std::string& input) {
    if (!is_picture_name(input))
        return ".webm";
    for (const char* jpeg : {".jpg", ".jpeg", ".jfif", ".mpo"}) {
        if (extension_of(input) == jpeg)
            return ".jpg";
    }
    return ".png";
}

} // namespace

AnnotatedFiles::AnnotatedFiles(const std::string& folder, const std::vector<std::string>& inputs,
                               const OutputGuard& guard) {
    // In lower case, because a memory card's file system does not tell the two apart.
    std::map<std::string, int> uses;
    for (const std::string& input : inputs) {
        if (copies_.count(input))
            continue;
        const std::string stem = stem_of(input);
        const std::string wanted = stem + extension_for(input);
        std::string name = wanted;
        for (int& count = uses[lower_case(wanted)]; uses[lower_case(name)]++ > 0;)
            name = concat(stem, "-", name == wanted ? count : ++count, extension_for(input));
        guard.check(copies_[input] = concat(folder, "/", name));
    }
}

void AnnotatedFiles::add(const Frame& frame, const Results& results) {
    const std::string& path = copies_.at(frame.path);
    const Frame drawn = annotated(frame, results, overlay_);
    if (frame.number == 0)
        finish();
    if (is_picture_name(path)) {
        const Encoding encoding = extension_of(path) == ".jpg" ? Encoding::Jpeg : Encoding::Png;
        save_file(path, encode_picture(drawn, encoding));
        return;
    }
    if (!video_)
        video_.emplace(path, drawn);
    video_->add(drawn);
}

void AnnotatedFiles::finish() {
    if (video_)
        video_->finish();
    video_.reset();
}

Frame annotated(const Frame& frame, const Results& results, Overlay& overlay) {
    Frame copy = frame.writable_copy();
    overlay.draw(copy.image, copy.picture().visible, results);
    return copy;
}

} // namespace npu::cli
