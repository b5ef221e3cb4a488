#include "infer/request_pool.h"

namespace npu {

std::optional<int> Batch::add_slot() {
    const int slot = sealed_ ? -1 : next_slot_++;
    if (slot < 0 || slot >= static_cast<int>(paddings_.size()))
        return std::nullopt;
    return slot;
}

void Batch::reopen() {
    next_slot_ = 0;
    sealed_ = false;
}

RequestPool::RequestPool(std::unique_ptr<Model> model, int ready, int capacity)
    : model_(std::move(model)), available_(capacity) {
    idle_.reserve(capacity);
    while (static_cast<int>(idle_.size()) < ready)
        idle_.push_back(make_batch());
}

std::unique_ptr<Batch> RequestPool::make_batch() {
    return std::make_unique<Batch>(model_->create_request(), model_->signature().batch);
}

std::shared_ptr<Batch> RequestPool::lend(int reserve) {
    const std::lock_guard lock(mutex_);
    if (available_ <= reserve)
        return nullptr;
    if (idle_.empty())
        idle_.push_back(make_batch());

    Batch* batch = idle_.back().release();
    idle_.pop_back();
    --available_;
    batch->reopen();
    // The pool is let go of by hand: a weak pointer to the batch would keep this deleter alive.
    return {batch, [pool = shared_from_this()](Batch* returned) mutable {
                const auto self = std::move(pool);
                const std::lock_guard lock(self->mutex_);
                self->idle_.emplace_back(returned);
                ++self->available_;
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

bool RequestPool::is_exhausted() const {
    const std::lock_guard lock(mutex_);
    return available_ == 0;
}

} // namespace npu
