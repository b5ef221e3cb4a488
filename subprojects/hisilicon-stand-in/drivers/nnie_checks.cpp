// What the NNIE's driver holds against a task.

#include <vector>

#include "drivers/drivers.h"

namespace stand_in::nnie {

namespace {

/// The driver asks for 16. The manual asks for 32 on boards with DDR4, and this is one.
constexpr uint32_t kAlignment = 32;

uint32_t aligned(uint32_t size) {
    return (size + 15) / 16 * 16;
}

bool is_valid(const Node& node) {
    if (element_size(node.type) == 4)
        return node.width > 0 && node.height > 0 && node.channels > 0 &&
               (node.type == kS32 || (node.type == kVector && node.height * node.channels == 1));
    const auto fits = [](uint32_t side, bool even) {
        return side >= 8 && side <= 4096 && !(even && side % 2 != 0);
    };
    return fits(node.width, node.type != kU8) && fits(node.height, node.type == kYvu420) &&
           (node.channels == 3 || (node.channels == 1 && node.type == kU8));
}

std::string fault_in(const Blob& blob, const Node& node, uint32_t batch) {
    const std::string name = std::string("blob ") + node.name;
    if (!is_valid(node))
        return name + ": its node is invalid";
    if (blob.type != node.type)
        return name + ": wrong type";
    if (blob.width != node.width || blob.height != node.height || blob.channels != node.channels)
        return name + ": wrong shape";
    if (blob.count == 0 || blob.count != batch ||
        batch > (element_size(blob.type) == 1 ? 256 : 5000))
        return name + ": wrong count";
    if (blob.stride < blob.width * element_size(blob.type) || blob.stride % kAlignment != 0)
        return name + ": short or unaligned stride";
    if (byte_size(blob) > UINT32_MAX)
        return name + ": too large";
    return nnie::fault_in(
        Memory{blob.physical, blob.mapped, static_cast<uint32_t>(byte_size(blob))}, 1, name);
}

} // namespace

uint32_t task_buffer_size(const Segment& segment, uint32_t batch) {
    uint32_t size = aligned(4 * (segment.input_count + segment.output_count)) +
                    aligned(8 * segment.output_count);
    for (int index = 0; index < segment.input_count; ++index) {
        const Node& node = segment.inputs[index];
        const bool is_yuv = node.type == kYvu420 || node.type == kYvu422;
        size += aligned(8 * batch * (node.type == kU8 && node.channels == 3 ? 4 : is_yuv ? 2 : 1));
    }
    return size;
}

uint32_t core_count() {
    return is_hi3559a() ? 2 : 1;
}

std::string fault_in(const Memory& buffer, uint64_t least_size, const std::string& name) {
    if (buffer.size < least_size)
        return name + ": too small";
    if (buffer.physical % 16 != 0)
        return name + ": unaligned address";
    return sys::device_view(buffer.physical, buffer.size) ? "" : name + ": not in media memory";
}

std::string fault_in(const Blob* inputs, const Model& model, const Blob* outputs,
                     const Control& control) {
    if (model.run_mode != 0 || model.segment_count == 0 || model.segment_count > 8)
        return "invalid model";
    if (control.core >= core_count())
        return "no such core";
    if (control.segment >= model.segment_count)
        return "no such segment";
    const Segment& segment = model.segments[control.segment];
    if (segment.net_type != 0)
        return "not a CNN segment";
    if (segment.instructions_offset == 0 || segment.instructions_size == 0 ||
        uint64_t{segment.instructions_offset} + segment.instructions_size > model.parameters.size)
        return "instructions outside the parameters";
    if (control.input_count != segment.input_count || control.output_count != segment.output_count)
        return "wrong number of blobs";

    const uint32_t batch = inputs[0].count;
    std::vector<std::string> faults{fault_in(model.parameters, 1, "parameters")};
    for (int index = 0; index < segment.input_count; ++index)
        faults.push_back(fault_in(inputs[index], segment.inputs[index], batch));
    for (int index = 0; index < segment.output_count; ++index)
        faults.push_back(fault_in(outputs[index], segment.outputs[index], batch));
    faults.push_back(fault_in(control.temp, model.temp_size, "temporary buffer"));
    faults.push_back(fault_in(control.task, task_buffer_size(segment, batch), "task buffer"));
    for (const std::string& fault : faults) {
        if (!fault.empty())
            return fault;
    }
    return "";
}

} // namespace stand_in::nnie
