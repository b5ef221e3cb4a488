// A libcviruntime for processors that have no simulator. Its outputs never change: each line of the
// file in REPLAYED_TENSORS is a tensor's name and a file with its bytes, and the first is the
// input.

#include <fstream>
#include <iterator>
#include <list>
#include <string>
#include <vector>

#include "backends/cvi/abi.h"

using npu::cvi::abi::Tensor;

namespace {

struct Model {
    Model() {
        static uint64_t next_address = 0x1000'0000;
        std::ifstream list(std::getenv("REPLAYED_TENSORS"));
        for (std::string name, path; list >> name >> path;) {
            std::ifstream file(path, std::ios::binary);
            std::string& bytes = texts.emplace_back(std::istreambuf_iterator<char>(file),
                                                    std::istreambuf_iterator<char>());
            Tensor& tensor = tensors.emplace_back();
            tensor.name = texts.emplace_back(name).data();
            tensor.memory = reinterpret_cast<std::byte*>(bytes.data());
            tensor.memory_size = bytes.size();
            tensor.physical_address = next_address;
            next_address += 1 << 22;
        }
    }

    std::list<std::string> texts;
    std::vector<Tensor> tensors;
};

} // namespace

#define ACCEPT(function)                                                                           \
    int function() {                                                                               \
        return 0;                                                                                  \
    }

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

ACCEPT(CVI_NN_SetConfig)
ACCEPT(CVI_NN_Forward)
ACCEPT(CVI_RT_MemAlloc)
ACCEPT(CVI_RT_MemFree)
ACCEPT(CVI_RT_Global_SetMemAllocCallback)

int CVI_NN_RegisterModel(const char* /*path*/, Model** model) {
    *model = new Model;
    return 0;
}

int CVI_NN_CloneModel(Model* /*model*/, Model** clone) {
    *clone = new Model;
    return 0;
}

int CVI_NN_CleanupModel(Model* model) {
    delete model;
    return 0;
}

int CVI_NN_GetInputOutputTensors(Model* model, Tensor** inputs, int32_t* input_count,
                                 Tensor** outputs, int32_t* output_count) {
    *inputs = model->tensors.data();
    *input_count = 1;
    *outputs = *inputs + 1;
    *output_count = static_cast<int32_t>(model->tensors.size()) - 1;
    return 0;
}

} // extern "C"
// NOLINTEND(readability-identifier-naming)
