#include "infer/request_pool.h"

#include <algorithm>

#include "npu/error.h"

namespace npu {

std::optional<int> Batch::add_slot() {
    const int slot = sealed_ ? -1 : next_slot_++;
    if (slot < 0 || slot >= static_cast<int>(contents_.size()))
        return std::nullopt;
    return slot;
}

int Batch::free_slots() const {
    return sealed_ ? 0 : std::max(0, static_cast<int>(contents_.size()) - next_slot_);
}

void Batch::reopen() {
    next_slot_ = 0;
    sealed_ = false;
}

RequestPool::RequestPool(std::unique_ptr<Model> model, int ready, int capacity)
    : model_(std::move(model)), available_(capacity) {
    idle_.reserve(capacity);
    while (static_cast<int>(idle_.size()) < ready)
        add_batch();
    if (!model_->has_scarce_memory())
        return;

    // The reserve counts on the capacity, so that cannot shrink once requests have been lent.
    try {
        while (static_cast<int>(idle_.size()) < capacity)
            add_batch();
    } catch (const Error&) {
        available_ = idle_.size();
    }
}

void RequestPool::add_batch() {
    idle_.push_back(std::make_unique<Batch>(model_->create_request(), model_->signature().batch));
    const int core = idle_.back()->request().core();
    if (std::count(cores_.begin(), cores_.end(), core) == 0)
        cores_.insert(cores_.begin(), core);
}

/// The cores take turns. Results leave in order, so a core with more than its share of the frames
/// would hold up all the others.
std::unique_ptr<Batch> RequestPool::take_idle() {
    const auto idle_on = [&](int core) {
        return std::find_if(idle_.rbegin(), idle_.rend(),
                            [&](const auto& batch) { return batch->request().core() == core; });
    };
    const auto is_served = [&](int core) { return idle_on(core) != idle_.rend(); };
    while (static_cast<int>(idle_.size()) < available_ && (idle_.empty() || !is_served(cores_[0])))
        add_batch();

    const auto core = std::find_if(cores_.begin(), cores_.end(), is_served);
    const auto chosen = std::prev(idle_on(*core).base());
    auto batch = std::move(*chosen);
    idle_.erase(chosen);
    std::rotate(core, core + 1, cores_.end());
    return batch;
}

std::shared_ptr<Batch> RequestPool::lend(int reserve) {
    const std::lock_guard lock(mutex_);
    if (available_ <= reserve)
        return nullptr;

    Batch* batch = take_idle().release();
    --available_;
    batch->reopen();
    // The pool is let go of by hand: a weak pointer to the batch would keep this deleter alive.
    return {batch, [pool = shared_from_this()](Batch* returned) mutable {
                const auto self = std::move(pool);
                std::unique_lock lock(self->mutex_);
                self->idle_.emplace_back(returned);
                ++self->available_;
                lock.unlock();
                self->listener_();
            }};
}

std::optional<Slot> RequestPool::try_slot_ahead() {
    std::unique_lock lock(mutex_);
    auto batch = filling_ahead_.lock();
    lock.unlock();
    if (const auto index = batch ? batch->add_slot() : std::nullopt)
        return Slot{batch, *index};

    batch = lend(1);
    if (!batch)
        return std::nullopt;
    Slot slot{batch, *batch->add_slot()};
    lock.lock();
    filling_ahead_ = batch;
    lock.unlock();
    return slot;
}

std::shared_ptr<Batch> RequestPool::try_batch() {
    return lend(0);
}

int RequestPool::available() const {
    const std::lock_guard lock(mutex_);
    return available_;
}

} // namespace npu
