#include "rig/scripted_model.h"

#include <algorithm>
#include <cstring>
#include <thread>

#include <gtest/gtest.h>

#include "model/backend_loader.h"

namespace npu::test {

namespace {

using State = ScriptedModel::State;

constexpr int kRows = 300;
constexpr int kColumns = 6;
/// Half-way from a scene's background to its object, and above a letterbox's grey.
constexpr float kBright = 140;

Signature signature_of(const ModelOptions& options) {
    const auto [width, height] = options.input;
    const int64_t item = size_of(options.type);
    const int64_t row = width * item + options.row_padding;
    Signature signature;
    signature.input = TensorInfo::dense("images", options.type, {1, 3, height, width});
    signature.input.strides = {3 * height * row, height * row, row, item};
    // The name settles the layout, so there is no trial run among those that tests count.
    signature.outputs = {
        TensorInfo::dense("xyxy_score_class", DataType::Float32, {1, kRows, kColumns})};
    signature.batch = options.batch;
    signature.keeps_input = options.keeps_input;
    return signature;
}

struct Script {
    ModelOptions options;
    Signature signature;
    std::shared_ptr<Monitor<State>> state;
};

class ScriptedRequest : public Request {
public:
    explicit ScriptedRequest(const Script& script)
        : script_(script),
          inputs_(script.options.batch, std::vector<std::byte>(script.signature.input.byte_size())),
          rows_(script.options.batch, std::vector<float>(kRows * kColumns)) {
        brighten_inputs();
        script_.state->change([&](State& state) {
            ++state.requests;
            for (const auto& rows : rows_)
                state.output_addresses.insert(reinterpret_cast<const std::byte*>(rows.data()));
        });
    }

    ~ScriptedRequest() override {
        script_.state->change([&](State& state) {
            --state.requests;
            for (const auto& rows : rows_)
                state.output_addresses.erase(reinterpret_cast<const std::byte*>(rows.data()));
        });
    }

    std::byte* input(int slot) override { return inputs_.at(slot).data(); }

    void run(int slots) override {
        int run = 0;
        std::exception_ptr failure;
        script_.state->change([&](State& state) {
            run = state.started++;
            state.last_slots = slots;
            state.last_input = inputs_[0];
            failure = run >= state.first_failing ? state.failure : nullptr;
        });
        EXPECT_TRUE(script_.state->wait_until(
            [&](const State& state) { return !state.holding || state.released.count(run); }));

        std::this_thread::sleep_for(script_.options.run_time);
        for (int slot = 0; slot < slots; ++slot)
            detect(slot);
        if (!script_.options.keeps_input)
            brighten_inputs();
        script_.state->change([](State& state) { ++state.finished; });
        if (failure)
            std::rethrow_exception(failure);
    }

    TensorView output(size_t index, int slot) const override {
        return {&script_.signature.outputs.at(index),
                reinterpret_cast<const std::byte*>(rows_.at(slot).data())};
    }

private:
    /// So that a pixel which nobody writes spoils the box. The byte is bright in both types.
    void brighten_inputs() {
        const int bright = script_.options.type == DataType::UInt8 ? 0xFF : 0x40;
        for (auto& input : inputs_)
            std::memset(input.data(), bright, input.size());
    }

    void detect(int slot) {
        const ModelOptions& options = script_.options;
        const Dims& strides = script_.signature.input.strides;
        const bool is_float = options.type == DataType::Float32;
        Box box{1e6F, 1e6F, 0, 0};
        for (int y = 0; y < options.input.height; ++y) {
            const void* green = input(slot) + strides[1] + y * strides[2];
            for (int x = 0; x < options.input.width; ++x) {
                const float pixel = is_float ? static_cast<const float*>(green)[x] * 255
                                             : static_cast<const uint8_t*>(green)[x];
                if (pixel > kBright)
                    box = {std::min<float>(box.x1, x), std::min<float>(box.y1, y),
                           std::max<float>(box.x2, x + 1), std::max<float>(box.y2, y + 1)};
            }
        }
        // A box on the first pixel alone would be taken for a normalised one.
        const float score = box.empty() || (box.x2 < 2 && box.y2 < 2) ? 0 : options.score;
        const float class_id = options.class_id;
        const float row[kColumns] = {box.x1, box.y1, box.x2, box.y2, score, class_id};
        std::copy_n(row, kColumns, rows_[slot].begin());
    }

    const Script& script_;
    std::vector<std::vector<std::byte>> inputs_;
    std::vector<std::vector<float>> rows_;
};

class LoadedScript : public Model {
public:
    explicit LoadedScript(Script script) : script_(std::move(script)) {
        script_.state->change([](State& state) {
            ++state.loads;
            ++state.models;
        });
    }

    ~LoadedScript() override {
        script_.state->change([](State& state) { --state.models; });
    }

    const Signature& signature() const override { return script_.signature; }
    std::string runtime() const override { return "a script"; }
    std::unique_ptr<Request> create_request() override {
        return std::make_unique<ScriptedRequest>(script_);
    }

private:
    Script script_;
};

class ScriptedBackend : public Backend {
public:
    ScriptedBackend() { register_backend("scripted", *this); }

    Signature describe(const ModelFile& file) const override {
        return scripts.at(file.path).signature;
    }

    std::unique_ptr<Model> load(const ModelFile& file, const LoadOptions&) const override {
        return std::make_unique<LoadedScript>(scripts.at(file.path));
    }

    std::map<std::string, Script> scripts; ///< By path.
};

ScriptedBackend& backend() {
    static ScriptedBackend instance;
    return instance;
}

} // namespace

ScriptedModel::ScriptedModel(const ModelOptions& options) : options_(options) {
    backend().scripts[path()] = {options, signature_of(options), state_};
}

ScriptedModel::~ScriptedModel() {
    release_all();
    EXPECT_TRUE(wait_until_unloaded());
    EXPECT_EQ(state().requests, 0);
    backend().scripts.erase(path());
}

std::string ScriptedModel::infer(const std::string& settings) const {
    return " npuinfer" + properties() + settings + " ";
}

std::string ScriptedModel::detect(const std::string& settings) const {
    return " npupreprocess !" + infer(settings) + "! npuyolodecode ";
}

void ScriptedModel::hold() {
    state_->change([](State& state) { state.holding = true; });
}

void ScriptedModel::release(int run) {
    state_->change([&](State& state) { state.released.insert(run); });
}

void ScriptedModel::release_all() {
    state_->change([](State& state) { state.holding = false; });
}

void ScriptedModel::fail_from(int run, const std::exception_ptr& failure) {
    state_->change([&](State& state) {
        state.first_failing = run;
        state.failure = failure;
    });
}

bool ScriptedModel::wait_for_started(int runs) const {
    return state_->wait_until([&](const State& state) { return state.started >= runs; });
}

bool ScriptedModel::wait_for_finished(int runs) const {
    return state_->wait_until([&](const State& state) { return state.finished >= runs; });
}

bool ScriptedModel::wait_until_unloaded() const {
    return state_->wait_until([](const State& state) { return state.models == 0; });
}

std::array<float, 3> ScriptedModel::input_at(int x, int y) const {
    const TensorInfo info = signature_of(options_).input;
    const auto input = state().last_input;
    std::array<float, 3> pixel{};
    for (int channel = 0; channel < 3; ++channel)
        pixel[channel] = TensorView{&info, input.data()}.at_byte(
            channel * info.strides[1] + y * info.strides[2] + x * info.strides[3]);
    return pixel;
}

} // namespace npu::test
