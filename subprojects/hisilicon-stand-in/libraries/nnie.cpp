// libnnie, for a PC. Like the vendor's parser, this one trusts a file whose CRC is right.

#include <cstring>
#include <map>
#include <mutex>

#include "drivers/drivers.h"
#include "libraries/twin.h"

namespace stand_in {

namespace {

std::mutex mutex;
/// By the physical address of the model's parameters.
std::map<uint64_t, std::vector<std::unique_ptr<Twin>>> twins;

class File {
public:
    explicit File(const Memory& memory)
        : bytes_(reinterpret_cast<const char*>(memory.mapped), memory.size) {}

    std::string_view at(uint64_t offset, uint64_t size) const {
        if (offset + size > bytes_.size())
            misuse("LoadModel followed an offset out of the file, and crashed");
        return bytes_.substr(offset, size);
    }

    template <typename T = uint32_t>
    T number(uint64_t offset) const {
        T value;
        std::memcpy(&value, at(offset, sizeof value).data(), sizeof value);
        return value;
    }

    bool is_whole() const {
        const uint64_t end = bytes_.size() < 192 ? 0 : uint64_t{number(52)} + number(56);
        if (end < 192 || end > bytes_.size())
            return false;
        uint32_t crc = 0;
        for (const char byte : at(4, end - 4)) {
            crc ^= static_cast<uint8_t>(byte);
            for (int bit = 0; bit < 8; ++bit)
                crc = (crc >> 1) ^ (0xedb88320 & -(crc & 1));
        }
        return ~crc == number(0);
    }

    bool suits_chip() const {
        return at(16, 4) == (is_hi3559a() ? "\1\1\1\1" : "\1\1\1\2") && number<uint8_t>(48) == 0;
    }

    Node node(uint64_t offset, bool is_input) const {
        Node node{kS32, number(offset + 4), number(offset), number(offset + 8), 0, {}};
        at(offset + 16, 31).copy(node.name, 31);
        const bool flag = number<uint16_t>(offset + 12) != 0;
        const uint16_t image_type = is_input ? number<uint16_t>(offset + 14) : 0;
        if (image_type != 0) {
            node.type = image_type == 1 ? kU8 : image_type == 3 ? kYvu420 : kYvu422;
        } else if (flag == is_input) {
            node.type = kVector;
            std::swap(node.width, node.channels);
        }
        return node;
    }

    /// Moves `offset` past the segment's records.
    Segment segment(uint64_t& offset) const {
        Segment segment{};
        segment.net_type = number<uint8_t>(offset);
        segment.input_count = number<uint8_t>(offset + 1);
        segment.output_count = number<uint8_t>(offset + 2);
        segment.instructions_offset = number(offset + 8);
        segment.instructions_size = number(offset + 12);
        if (segment.input_count > 16 || segment.output_count > 16)
            misuse("LoadModel wrote past the end of a segment");
        offset += 16;
        for (int index = 0; index < segment.input_count; ++index, offset += 64)
            segment.inputs[index] = node(offset, true);
        for (int index = 0; index < segment.output_count; ++index, offset += 64)
            segment.outputs[index] = node(offset, false);
        return segment;
    }

private:
    std::string_view bytes_;
};

/// Null if the segment has none.
Twin* twin_of(const Model& model, uint32_t segment) {
    const std::lock_guard lock(mutex);
    const auto found = twins.find(model.parameters.physical);
    if (found == twins.end())
        misuse("a model was run that is not loaded");
    return found->second[segment].get();
}

} // namespace

extern "C" {

Status HI_MPI_SVP_NNIE_LoadModel(const Memory* memory, Model* model) {
    if (!memory || !model)
        return kNullPointer;
    const File file(*memory);
    const bool is_good = sys::device_view(memory->physical, memory->size) && file.is_whole() &&
                         file.suits_chip() && file.number<uint8_t>(49) <= 8;
    if (!is_good)
        return kIllegalParameter;

    const uint32_t start = file.number(52);
    *model = {};
    model->temp_size = file.number(12);
    model->segment_count = file.number<uint8_t>(49);
    model->parameters = {memory->physical + start, memory->mapped + start, file.number(56)};

    const std::lock_guard lock(mutex);
    uint64_t offset = file.number(8);
    for (uint32_t index = 0; index < model->segment_count; ++index) {
        const Segment& segment = model->segments[index] = file.segment(offset);
        twins[model->parameters.physical].push_back(Twin::find(
            file.at(uint64_t{start} + segment.instructions_offset, segment.instructions_size)));
    }
    sys::add_users(model->parameters.physical, 1);
    return 0;
}

Status HI_MPI_SVP_NNIE_UnloadModel(Model* model) {
    const std::lock_guard lock(mutex);
    if (twins.erase(model->parameters.physical) == 0)
        return kIllegalParameter;
    sys::add_users(model->parameters.physical, -1);
    *model = {};
    return 0;
}

Status HI_MPI_SVP_NNIE_GetTskBufSize(uint32_t max_batch, uint32_t /*max_boxes*/, const Model* model,
                                     uint32_t* sizes, uint32_t segment_count) {
    if (max_batch == 0 || max_batch > 256 || segment_count != model->segment_count)
        return kIllegalParameter;
    for (uint32_t index = 0; index < segment_count; ++index)
        sizes[index] = nnie::task_buffer_size(model->segments[index], max_batch);
    return 0;
}

Status HI_MPI_SVP_NNIE_AddTskBuf(const Memory* buffer) {
    return nnie::add_task_buffer(*buffer);
}

Status HI_MPI_SVP_NNIE_RemoveTskBuf(const Memory* buffer) {
    return nnie::remove_task_buffer(*buffer);
}

Status HI_MPI_SVP_NNIE_Forward(int32_t* handle, const Blob* inputs, const Model* model,
                               const Blob* outputs, const Control* control, uint32_t instant) {
    if (!handle || !inputs || !model || !outputs || !control)
        return kNullPointer;
    if (instant > 1)
        misuse("instant is not a truth value");
    return nnie::forward(handle, inputs, *model, outputs, *control, [&] {
        Twin* twin = twin_of(*model, control->segment);
        return twin ? twin->run(model->segments[control->segment], inputs) : nnie::Values();
    });
}

Status HI_MPI_SVP_NNIE_Query(uint32_t core, int32_t handle, uint32_t* finished, uint32_t block) {
    return nnie::query(core, handle, finished, block != 0);
}

} // extern "C"

} // namespace stand_in
