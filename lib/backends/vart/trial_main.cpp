// Usage: vart-trial REQUESTS MODEL

#include "backends/dpu/trial.h"
#include "backends/vart/model.h"

int main(int argc, char** argv) {
    using namespace npu;
    return dpu::trial_main(argc, argv, [](const std::vector<std::string>& arguments) {
        return xmodel::open_model(xmodel::read(arguments[0]),
                                  [] { dpu::announce(dpu::Step::Opening); });
    });
}
