// The NNIE's queue. A task's outputs reach memory only when a query finds it finished.

#include <cerrno>
#include <chrono>
#include <cmath>
#include <cstring>
#include <fstream>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include "drivers/drivers.h"

namespace stand_in::nnie {

namespace {

constexpr size_t kMaxTaskBuffers = 32;
constexpr int kPollsToFinish = 3;
/// The largest score there is, so that a reader who strays into the padding of a row finds it.
constexpr int32_t kPadding = INT32_MAX;

struct Task {
    Control control;
    std::vector<Blob> outputs;
    Values values;      ///< Empty without a twin.
    Status failure = 0; ///< Told once, to a query that need not be the last.
    bool is_interrupted = false;
    bool hangs = false;
    int polls = 0;
};

std::mutex mutex;
std::map<int32_t, Task> tasks;
std::set<uint64_t> task_buffers;

bool is_ready() {
    return sys::is_started() && !has_fault("no-nnie-driver");
}

Status refuse(const std::string& fault) {
    count("refused");
    note(fault);
    return kIllegalParameter;
}

bool overlap(const Memory& a, const Memory& b) {
    return a.physical < b.physical + b.size && b.physical < a.physical + a.size;
}

void write_output(const Blob& blob, const std::vector<float>* values) {
    const uint64_t rows = blob.count * row_count(blob);
    uint8_t* memory = sys::device_view(blob.physical, byte_size(blob));
    if (!memory)
        misuse("an output was freed while its task ran");
    if (values && values->size() != rows * blob.width)
        misuse("an output of the twin has another size than the model's");
    std::vector<int32_t> row(blob.stride / 4, kPadding);
    for (uint64_t y = 0; y < rows; ++y) {
        for (uint32_t x = 0; x < blob.width; ++x)
            row[x] = values ? std::lrint((*values)[y * blob.width + x] * 4096) : 0;
        std::memcpy(memory + y * blob.stride, row.data(), blob.stride);
    }
}

void finish(const Task& task) {
    // The core's scratch work, which spoils whatever else was put in these buffers.
    for (const Memory& buffer : {task.control.temp, task.control.task}) {
        if (uint8_t* memory = sys::device_view(buffer.physical, buffer.size))
            std::memset(memory, 0x5a, buffer.size);
    }
    for (size_t index = 0; index < task.outputs.size(); ++index)
        write_output(task.outputs[index], task.values.empty() ? nullptr : &task.values[index]);
}

void keep_input(const Blob& input) {
    if (!setting("STATE").empty())
        std::ofstream(setting("STATE") + "/input", std::ios::binary)
            .write(reinterpret_cast<char*>(sys::device_view(input.physical, byte_size(input))),
                   static_cast<std::streamsize>(byte_size(input)));
}

Status failure_of(const Model& model, int64_t number) {
    const Memory& parameters = model.parameters;
    const bool sees_model =
        std::memcmp(sys::device_view(parameters.physical, parameters.size),
                    reinterpret_cast<const void*>(parameters.mapped), parameters.size) == 0;
    if (!sees_model || has_fault("bad-instructions", number))
        return kBadInstructions;
    return has_fault("core-timeout", number) ? kCoreTimeout : 0;
}

} // namespace

Status add_task_buffer(const Memory& buffer) {
    if (!is_ready())
        return kNotReady;
    if (const std::string fault = fault_in(buffer, 1, "task buffer"); !fault.empty())
        return refuse(fault);
    const std::lock_guard lock(mutex);
    if (task_buffers.size() == kMaxTaskBuffers)
        return kFull;
    if (!task_buffers.insert(buffer.physical).second)
        return kExists;
    sys::add_users(buffer.physical, 1);
    return 0;
}

Status remove_task_buffer(const Memory& buffer) {
    const std::lock_guard lock(mutex);
    if (task_buffers.erase(buffer.physical) == 0) {
        note("a task buffer was removed that had not been added");
        return kAbsent;
    }
    sys::add_users(buffer.physical, -1);
    return 0;
}

Status forward(int32_t* handle, const Blob* inputs, const Model& model, const Blob* outputs,
               const Control& control, const std::function<Values()>& compute) {
    if (!is_ready())
        return kNotReady;
    if (const std::string fault = fault_in(inputs, model, outputs, control); !fault.empty())
        return refuse(fault);
    const int64_t number = count("tasks");
    if (has_fault("queue-full", number))
        return kFull;

    Task task{control, {outputs, outputs + control.output_count}, {}};
    task.failure = failure_of(model, number);
    task.is_interrupted = has_fault("signal", number);
    task.hangs = has_fault("hang", number);
    count("tasks-on-core-" + std::to_string(control.core));
    keep_input(inputs[0]);
    task.values = compute();

    const std::lock_guard lock(mutex);
    for (const auto& [other_handle, other] : tasks) {
        if (overlap(other.control.temp, control.temp) || overlap(other.control.task, control.task))
            misuse("two tasks in flight share a temporary or task buffer");
    }
    *handle = static_cast<int32_t>(number);
    tasks.emplace(*handle, std::move(task));
    count("unfinished-tasks");
    return 0;
}

Status query(uint32_t core, int32_t handle, uint32_t* finished, bool block) {
    std::unique_lock lock(mutex);
    const auto found = tasks.find(handle);
    if (core >= core_count() || found == tasks.end() || found->second.control.core != core)
        return refuse("no such task on that core");
    Task& task = found->second;
    *finished = 0;
    if (task.hangs && block) {
        lock.unlock();
        std::this_thread::sleep_for(std::chrono::seconds(50));
        return kQueryTimeout;
    }
    if (std::exchange(task.is_interrupted, false)) {
        errno = EINTR;
        return -1;
    }
    if (task.failure != 0)
        return std::exchange(task.failure, 0);
    // The Hi3516CV500's driver answers an early poll with success. The others' are unknown.
    if (!block && (++task.polls < kPollsToFinish || task.hangs))
        return task.polls % 2 == 0 ? 0 : kQueryTimeout;

    const Task ended = std::move(task);
    tasks.erase(found);
    lock.unlock();
    count("unfinished-tasks", -1);
    finish(ended);
    *finished = 1;
    return 0;
}

} // namespace stand_in::nnie
