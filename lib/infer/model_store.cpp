#include "infer/model_store.h"

#include <utility>

#include <sys/stat.h>

#include "base/file.h"
#include "model/vendor_files.h"

namespace npu {

namespace {

struct Shelf {
    std::mutex mutex; ///< Held while loading, so that only those who want this model wait.
    std::weak_ptr<Dispatcher> model;
};

std::string version_of(const std::string& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0)
        return "absent";
    return concat(status.st_dev, ' ', status.st_ino, ' ', status.st_size, ' ',
                  status.st_mtim.tv_sec, ' ', status.st_mtim.tv_nsec);
}

std::vector<std::string> key_of(const StageSettings& settings) {
    const auto& [model, backend, labels, threads, requests, typed] = settings;
    std::vector<std::string> key{model,
                                 backend,
                                 concat(threads, ' ', requests),
                                 labels,
                                 version_of(model),
                                 version_of(labels),
                                 version_of(model + ".modelinfo"),
                                 version_of(without_extension(model) + ".modelinfo")};
    for (const std::string& file : find_vendor_files(model, model))
        key.push_back(version_of(file));
    if (extension_of(model) == ".mud")
        key.push_back(version_of(model_in_mud(model)));
    for (const Key& declared : description_keys())
        key.push_back(typed.text(declared.name));
    return key;
}

std::shared_ptr<Shelf> shelf_for(const StageSettings& settings) {
    static std::mutex mutex;
    static std::map<std::vector<std::string>, std::weak_ptr<Shelf>> shelves;
    const auto key = key_of(settings);

    const std::lock_guard lock(mutex);
    for (auto entry = shelves.begin(); entry != shelves.end();)
        entry = entry->second.expired() ? shelves.erase(entry) : std::next(entry);
    auto shelf = shelves[key].lock();
    if (!shelf)
        shelves[key] = shelf = std::make_shared<Shelf>();
    return shelf;
}

} // namespace

std::shared_ptr<Dispatcher> share_model(const StageSettings& settings) {
    const auto shelf = shelf_for(settings);
    const std::lock_guard lock(shelf->mutex);
    auto model = shelf->model.lock();
    if (!model) {
        auto unload = [kept = shelf](Dispatcher* unused) mutable {
            kept.reset();
            delete unused;
        };
        model = std::shared_ptr<Dispatcher>(new Dispatcher(open_stage(settings)), unload);
        shelf->model = model;
    }
    return model;
}

void BackgroundLoader::request(const StageSettings& settings,
                               std::shared_ptr<const Description> running) {
    if (!worker_)
        worker_.emplace(1);
    worker_->drop_waiting_tasks();
    mailbox_ = std::make_shared<Mailbox>();
    worker_->post([settings, running = std::move(running), mailbox = mailbox_] {
        Outcome outcome{settings, nullptr, {}};
        try {
            auto model = share_model(settings);
            const Description& next = *model->stage().description;
            if (running->finds_objects() && !next.finds_objects())
                throw Error(Error::Kind::Model, next.path, " cannot replace a detector. ",
                            next.decoder.factory ? "It finds no objects." : next.why_no_decoder);
            outcome.model = std::move(model);
        } catch (const std::exception& error) {
            outcome.failure = error.what();
        }
        const std::lock_guard lock(mailbox->mutex);
        mailbox->outcome = std::move(outcome);
    });
}

std::optional<BackgroundLoader::Outcome> BackgroundLoader::take() {
    if (!mailbox_)
        return std::nullopt;
    const std::lock_guard lock(mailbox_->mutex);
    return std::exchange(mailbox_->outcome, std::nullopt);
}

} // namespace npu
