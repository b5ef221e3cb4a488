// Usage: vart-trial REQUESTS MODEL [SUBGRAPH]

#include "backends/dpu/trial.h"
#include "backends/vart/model.h"
#include "base/parse.h"

int main(int argc, char** argv) {
    using namespace npu;
    const auto load = [](const std::vector<std::string>& arguments) -> std::unique_ptr<Model> {
        const auto subgraph = arguments.size() > 1 ? to_int(arguments[1]) : std::nullopt;
        return xmodel::open_model(xmodel::read(arguments[0], subgraph), {},
                                  [] { dpu::announce(dpu::Step::Opening); });
    };
    return dpu::trial_main(argc, argv, load);
}
