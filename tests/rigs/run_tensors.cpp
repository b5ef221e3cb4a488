// Usage: run-tensors MODEL <INPUTS >OUTPUTS
// Runs raw input tensors through a model's backend. For each, it writes every output's elements as
// real values in 32-bit floats. The first line holds the outputs' names and element counts.

#include <cstdio>

#include "model/backend_loader.h"

namespace {

int fill(npu::Request& request, const npu::Signature& signature) {
    int slots = 0;
    while (slots < signature.batch &&
           std::fread(request.input(slots), signature.input.byte_size(), 1, stdin) == 1)
        ++slots;
    return slots;
}

void write(const npu::TensorView& tensor) {
    std::vector<float> values(tensor.info->element_count());
    for (size_t index = 0; index < values.size(); ++index)
        values[index] = tensor.at(index);
    std::fwrite(values.data(), sizeof(float), values.size(), stdout);
}

} // namespace

int main(int argc, char** argv) try {
    if (argc != 2)
        return 2;
    const npu::Backend& backend = *npu::choose_backend(argv[1], "").backend;
    const auto model = backend.load({argv[1]}, {backend.describe({argv[1]}).input.shape});
    const npu::Signature& signature = model->signature();
    for (const npu::TensorInfo& output : signature.outputs)
        std::printf("%s %d ", output.name.c_str(), static_cast<int>(output.element_count()));
    std::printf("\n");

    const auto request = model->create_request();
    while (const int slots = fill(*request, signature)) {
        request->run(slots);
        for (int slot = 0; slot < slots; ++slot) {
            for (size_t index = 0; index < signature.outputs.size(); ++index)
                write(request->output(index, slot));
        }
    }
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
