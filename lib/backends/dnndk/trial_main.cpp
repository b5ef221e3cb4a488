// Usage: dnndk-trial REQUESTS FOLDER MODEL KERNEL INPUT-NODE OUTPUT-NODE...
//        dnndk-trial query

#include "backends/dnndk/model.h"
#include "backends/dpu/trial.h"

namespace {

using namespace npu;

void open_dpu() {
    dpu::announce(dpu::Step::Opening);
    // When it returns codes, n2cube drops the verdict of its check that kernel and DPU match.
    dnndk::open_device(dnndk::kPrintAndExit);
}

std::unique_ptr<Model> load(const std::vector<std::string>& arguments) {
    NodeNames names{arguments.at(2), arguments.at(3), {}};
    names.outputs.assign(arguments.begin() + 4, arguments.end());
    open_dpu();
    dpu::announce(dpu::Step::Reading);
    return dnndk::open_model(dnndk::read_kernel({arguments[1], 0, names}), arguments[0]);
}

} // namespace

int main(int argc, char** argv) {
    if (argc != 2 || std::string_view(argv[1]) != "query")
        return dpu::trial_main(argc, argv, load);
    return dpu::helper_main([] {
        open_dpu();
        return "";
    });
}
