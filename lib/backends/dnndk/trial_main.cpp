// Usage: dnndk-trial REQUESTS FOLDER MODEL KERNEL INPUT-NODE OUTPUT-NODE...

#include "backends/dnndk/model.h"
#include "backends/dpu/trial.h"

int main(int argc, char** argv) {
    using namespace npu;
    return dpu::trial_main(argc, argv, [](const std::vector<std::string>& arguments) {
        NodeNames names{arguments.at(2), arguments.at(3), {}};
        names.outputs.assign(arguments.begin() + 4, arguments.end());
        auto kernel = dnndk::read_kernel({arguments[1], 0, names});
        dpu::announce(dpu::Step::Opening);
        // When it returns codes, n2cube drops the verdict of its check that kernel and DPU match.
        dnndk::open_device(dnndk::kPrintAndExit);
        return dnndk::open_model(std::move(kernel), arguments[0]);
    });
}
