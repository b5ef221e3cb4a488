// Usage: vart-client MODEL [MISTAKE] <INPUTS >OUTPUTS
// Runs one batch through the first DPU subgraph with VART alone, and writes its first output. It
// can make the mistakes that a board punishes, to show that the emulator does too.

#include <cstdio>

#include <vart/runner_ext.hpp>
#include <xir/graph/graph.hpp>

namespace {

std::pair<void*, size_t> item_of(vart::TensorBuffer& buffer, int item) {
    std::vector<int32_t> index(buffer.get_tensor()->get_shape().size());
    index[0] = item;
    const auto [address, size] = buffer.data(index);
    return {reinterpret_cast<void*>(address), size};
}

} // namespace

int main(int argc, char** argv) try {
    if (argc < 2)
        return 2;
    const std::string mistake = argc > 2 ? argv[2] : "";
    const auto graph = xir::Graph::deserialize(argv[1]);
    const auto attributes = xir::Attrs::create();
    const auto runner = vart::RunnerExt::create_runner(
        graph->get_root_subgraph()->children_topological_sort().at(1), attributes.get());
    vart::TensorBuffer& input = *runner->get_inputs()[0];
    vart::TensorBuffer& output = *runner->get_outputs()[0];
    const int batch = input.get_tensor()->get_shape()[0];

    for (int item = 0; item < batch; ++item) {
        const auto [data, size] = item_of(input, item);
        if (std::fread(data, size, 1, stdin) != 1)
            return 2;
    }
    if (mistake == "empty-index")
        input.data();
    if (mistake != "no-sync-for-write")
        input.sync_for_write(0, item_of(input, 0).second * (mistake == "one-block" ? batch : 1));
    runner->execute_async(runner->get_inputs(), runner->get_outputs());
    if (mistake != "no-sync-for-read")
        output.sync_for_read(0, item_of(output, 0).second);
    for (int item = 0; item < batch; ++item) {
        const auto [data, size] = item_of(output, item);
        std::fwrite(data, size, 1, stdout);
    }
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
