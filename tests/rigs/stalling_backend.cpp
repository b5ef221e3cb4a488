// With LD_PRELOAD, adds the backend "stalling". It runs a model on the usual backend, but hangs
// while the file that NPU_STALL_FILE names exists. It says when it loads one.

#include <cstdio>

#include <glib.h>

#include "base/file.h"
#include "model/backend_loader.h"

namespace npu::test {

namespace {

class StallingRequest : public Request {
public:
    explicit StallingRequest(std::unique_ptr<Request> real) : real_(std::move(real)) {}

    std::byte* input(int slot) override { return real_->input(slot); }
    TensorView output(size_t index, int slot) const override { return real_->output(index, slot); }
    void run(int slots) override {
        while (file_exists(g_getenv("NPU_STALL_FILE")))
            g_usleep(G_USEC_PER_SEC / 10);
        real_->run(slots);
    }

private:
    std::unique_ptr<Request> real_;
};

class StallingModel : public Model {
public:
    explicit StallingModel(std::unique_ptr<Model> real) : real_(std::move(real)) {}

    const Signature& signature() const override { return real_->signature(); }
    std::string runtime() const override { return real_->runtime(); }
    std::unique_ptr<Request> create_request() override {
        return std::make_unique<StallingRequest>(real_->create_request());
    }

private:
    std::unique_ptr<Model> real_;
};

class StallingBackend : public Backend {
public:
    StallingBackend() { register_backend("stalling", *this); }

    Signature describe(const ModelFile& file) const override { return real(file).describe(file); }
    std::unique_ptr<Model> load(const ModelFile& file, const LoadOptions& options) const override {
        std::fputs("The stalling backend loads a model.\n", stderr);
        return std::make_unique<StallingModel>(real(file).load(file, options));
    }

private:
    static const Backend& real(const ModelFile& file) {
        return *choose_backend(file.path, "").backend;
    }
};

const StallingBackend backend;

} // namespace

} // namespace npu::test
