#include "backends/nnie/request.h"
#include "backends/nnie/sdk.h"
#include "base/file.h"
#include "npu/error.h"

namespace npu::nnie {

namespace {

class NnieModel : public Model {
public:
    NnieModel(const std::string& path, std::string_view bytes)
        : model_(path, bytes, read_wk(bytes, path)) {}

    const Signature& signature() const override { return model_.network().signature; }

    std::string runtime() const override {
        return model_.version() == Version::Nnie11 ? "NNIE 1.1" : "NNIE 1.2";
    }

    std::unique_ptr<Request> create_request() override { return nnie::create_request(model_); }
    bool has_scarce_memory() const override { return true; }

private:
    LoadedModel model_;
};

class NnieBackend : public IntrospectiveBackend {
public:
    /// The core is left alone: reaching it would start the media system under a camera's program.
    RuntimeReport query(bool /*registers*/) const override {
        if (file_exists("/dev/vpss") && !file_exists("/dev/nnie"))
            throw Error(Error::Kind::NotFound, "There is no /dev/nnie. Load NNIE's kernel module ",
                        "(on OpenIPC: modprobe open_nnie).");
        return {"libnnie"};
    }

    std::unique_ptr<LayerTracer> load_tracer(const ModelFile& file,
                                             const LoadOptions&) const override {
        const MappedFile wk(file.path, "model");
        const WkFile tables = read_wk(wk.bytes(), file.path);
        if (tables.segments.size() == 1)
            return nullptr;
        start_media_system();
        return create_tracer(std::make_unique<LoadedModel>(file.path, wk.bytes(), tables));
    }

    void require_runtime() const override { sdk(); }

    Signature describe(const ModelFile& file) const override {
        const MappedFile wk(file.path, "model");
        return connect(read_wk(wk.bytes(), file.path), file.path).signature;
    }

    std::unique_ptr<Model> load(const ModelFile& file, const LoadOptions&) const override {
        start_media_system();
        return std::make_unique<NnieModel>(file.path, MappedFile(file.path, "model").bytes());
    }
};

} // namespace

} // namespace npu::nnie

const npu::Backend* npu_backend() {
    static const npu::nnie::NnieBackend backend;
    return &backend;
}
