#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <shared_mutex>

#include "model/backend.h"

namespace npu {

/// A request on loan from its pool, to which it returns with its last user.
class Batch {
public:
    /// Where a slot's picture lay last time. Its padding is still there.
    struct Padding {
        Rect around;
        PixelSettings pixels;
    };

    struct Contents {
        std::optional<Padding> padding;
        bool is_in_cache = true; ///< The CPU wrote last, not a board's scaler.
    };

    Batch(std::unique_ptr<Request> request, int slots)
        : request_(std::move(request)), contents_(slots) {}

    Request& request() { return *request_; }
    Contents& contents(int slot) { return contents_[slot]; }

    /// Hands out the slots in order, until they run out or the batch is sealed.
    std::optional<int> add_slot();
    int free_slots() const;
    void seal() { sealed_ = true; }
    bool is_sealed() const { return sealed_; }
    void reopen();

    /// Held while a slot is filled. A batch may be sealed meanwhile, and must not run until then.
    std::shared_lock<std::shared_mutex> lock_for_filling() { return std::shared_lock(filling_); }
    void wait_until_filled() { const std::lock_guard lock(filling_); }

private:
    std::unique_ptr<Request> request_;
    std::vector<Contents> contents_;
    std::atomic<int> next_slot_{0};
    std::atomic<bool> sealed_{false};
    std::shared_mutex filling_;
};

struct Slot {
    std::shared_ptr<Batch> batch;
    int index = 0;
};

/// A model and its requests. Loans keep both alive. No call waits for a request to return.
class RequestPool : public std::enable_shared_from_this<RequestPool> {
public:
    /// Makes `ready` requests now, and up to `capacity` as they are needed.
    RequestPool(std::unique_ptr<Model> model, int ready, int capacity);

    /// A slot to fill ahead of the scheduler. The last request stays in reserve, because a filled
    /// slot may wait in a queue for ever.
    std::optional<Slot> try_slot_ahead();
    /// For the scheduler, which may take the reserve. Null if all are out.
    std::shared_ptr<Batch> try_batch();

    /// How many requests are not on loan.
    int available() const;
    /// To be set before the first loan. It is called on any thread, under no lock of the pool's.
    void on_return(std::function<void()> listener) { listener_ = std::move(listener); }

private:
    std::shared_ptr<Batch> lend(int reserve);
    void add_batch();
    std::unique_ptr<Batch> take_idle();

    std::unique_ptr<Model> model_;
    mutable std::mutex mutex_;
    std::vector<std::unique_ptr<Batch>> idle_;
    int available_;          ///< Idle, or not made yet.
    std::vector<int> cores_; ///< Those of the requests; the first has waited longest for a loan.
    std::weak_ptr<Batch> filling_ahead_;
    std::function<void()> listener_ = [] {};
};

} // namespace npu
