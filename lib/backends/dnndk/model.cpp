#include "backends/dnndk/model.h"

#include <mutex>
#include <set>

#include "backends/dnndk/kernel_file.h"
#include "backends/dpu/turns.h"
#include "base/file.h"
#include "npu/error.h"

namespace npu::dnndk {

namespace {

constexpr int kNormalTask = 0;
constexpr int kAnyFailure = -1; ///< Its message is that of a null parameter, which shares it.

/// n2cube guards little of its process-wide state, so all but runs take turns.
std::mutex turn;

void destroy_task(TaskHandle* task) {
    const std::lock_guard lock(turn);
    n2cube().destroy_task(task);
}

std::string checksum_of(const std::string& path) {
    const MappedFile file(path, "model");
    const auto* data = reinterpret_cast<const guchar*>(file.bytes().data());
    return GlibString(g_compute_checksum_for_data(G_CHECKSUM_MD5, data, file.bytes().size())).get();
}

/// n2cube knows a kernel by its name alone, and would answer a second file with the first. So a
/// retrained model that replaces another is loaded under a name of its own.
class LoadedKernel {
public:
    LoadedKernel(const Kernel& kernel, const std::string& folder)
        : kernel_(kernel), checksum_(checksum_of(kernel.path)) {
        const std::lock_guard lock(turn);
        name_ = choose_name();
        std::optional<KernelFile> copy;
        const std::string prefix =
            (name_ == kernel.name ? folder : copy.emplace(kernel, name_).folder()) + "/";
        g_strlcpy(n2cube().search_prefix, prefix.c_str(), N2cube::kSearchPrefixSize);
        handle_ = n2cube().load_kernel(name_.c_str());
        n2cube().search_prefix[0] = '\0';
        if (!handle_)
            throw Error(Error::Kind::Model, "n2cube cannot load the kernel ", kernel.name, " of ",
                        kernel.path, ". Compile it with the DNNDK release of this board.");
        in_use().insert(this);
    }

    LoadedKernel(const LoadedKernel&) = delete;
    LoadedKernel& operator=(const LoadedKernel&) = delete;

    ~LoadedKernel() {
        const std::lock_guard lock(turn);
        n2cube().destroy_kernel(handle_);
        in_use().erase(this);
    }

    KernelHandle* handle() const { return handle_; }

private:
    static std::set<const LoadedKernel*>& in_use() {
        // Never destroyed: an abandoned run may release its model while the process exits.
        static auto& kernels = *new std::set<const LoadedKernel*>;
        return kernels;
    }

    std::string choose_name() const {
        std::set<std::string> taken;
        for (const LoadedKernel* other : in_use()) {
            if (other->kernel_.name == kernel_.name && other->checksum_ == checksum_)
                return other->name_;
            taken.insert(other->name_);
        }
        // The files that list no outputs have the name in their symbols too.
        const bool can_rename = !kernel_.signature.outputs.empty();
        std::string name = kernel_.name;
        for (char initial = 'A'; can_rename && taken.count(name) > 0 && initial <= 'Z'; ++initial)
            name[0] = initial;
        if (taken.count(name) > 0)
            throw Error(Error::Kind::Model, "The kernel ", name, " of ", kernel_.path, " has the ",
                        "name of another in use, and n2cube cannot hold both. Stop the pipeline ",
                        "before changing its model, or compile this one with another net_name.");
        return name;
    }

    const Kernel& kernel_;
    std::string checksum_;
    std::string name_;
    KernelHandle* handle_;
};

/// A task has memory of its own, and n2cube gives each run to whichever core is free.
class TaskRequest : public Request {
public:
    TaskRequest(const Kernel& kernel, KernelHandle* handle) : kernel_(kernel) {
        {
            const std::lock_guard lock(turn);
            task_.reset(n2cube().create_task(handle, kNormalTask));
        }
        if (!task_)
            throw Error(Error::Kind::Runtime, "n2cube cannot create a task for ", kernel.path,
                        ". Lower requests, or reserve more CMA memory.");
        input_ = find(n2cube().inputs, kernel.input);
        input_.info.quantization.scale = 1 / input_.info.quantization.scale;
        for (const Port& port : kernel.outputs)
            outputs_.push_back(find(n2cube().outputs, port));
    }

    Signature signature() const {
        Signature signature = kernel_.signature;
        signature.input = input_.info;
        signature.outputs.clear();
        for (const Tensor& output : outputs_)
            signature.outputs.push_back(output.info);
        return signature;
    }

    std::byte* input(int /*slot*/) override { return input_.data; }

    /// n2cube maintains the caches itself.
    void run(int /*slots*/) override {
        const auto turn = dpu::share_dpu();
        if (const int code = n2cube().run_task(task_.get()); code != 0)
            throw Error(Error::Kind::Runtime, "n2cube cannot run ", kernel_.path, ": ",
                        n2cube().message_of(code), " (", code,
                        "). Check the DPU with dexplorer -s.");
    }

    TensorView output(size_t index, int /*slot*/) const override {
        return {&outputs_[index].info, outputs_[index].data};
    }

private:
    struct Tensor {
        TensorInfo info;
        std::byte* data = nullptr;
    };

    Tensor find(const N2cube::Tensors& tensors, const Port& port) const {
        const auto ask = [&](auto query) {
            return query(task_.get(), port.node.c_str(), port.index);
        };
        return {tensor_at(port, ask(tensors.height), ask(tensors.width), ask(tensors.channels),
                          {ask(tensors.scale), 0}),
                reinterpret_cast<std::byte*>(ask(tensors.address))};
    }

    const Kernel& kernel_;
    Handle<TaskHandle, destroy_task> task_;
    Tensor input_;
    std::vector<Tensor> outputs_;
};

class DnndkModel : public Model {
public:
    DnndkModel(Kernel kernel, const std::string& folder)
        : kernel_(std::move(kernel)), loaded_(kernel_, folder), first_request_(make_request()),
          signature_(first_request_->signature()) {}

    const Signature& signature() const override { return signature_; }
    std::string runtime() const override { return "DNNDK, kernel " + kernel_.name; }

    /// The trial showed that all requests fit now. Later, another model may have taken the room.
    bool has_scarce_memory() const override { return true; }

    std::unique_ptr<Request> create_request() override {
        return first_request_ ? std::move(first_request_) : make_request();
    }

private:
    std::unique_ptr<TaskRequest> make_request() const {
        return std::make_unique<TaskRequest>(kernel_, loaded_.handle());
    }

    Kernel kernel_;
    LoadedKernel loaded_;
    std::unique_ptr<TaskRequest> first_request_;
    Signature signature_;
};

} // namespace

void open_device(ErrorMode mode) {
    static bool is_open = false;
    const std::lock_guard lock(turn);
    n2cube().set_error_mode(mode);
    if (const int code = is_open ? 0 : n2cube().open(); code != 0)
        throw Error(Error::Kind::NotFound, "n2cube cannot open the DPU: ",
                    code == kAnyFailure ? "it gives no reason" : n2cube().message_of(code), " (",
                    code, "). Check it with dexplorer -w.");
    is_open = true;
}

std::unique_ptr<Model> open_model(Kernel kernel, const std::string& folder) {
    return std::make_unique<DnndkModel>(std::move(kernel), folder);
}

} // namespace npu::dnndk
