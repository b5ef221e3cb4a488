#pragma once

#include "decoders/registry.h"

// The one place where a model gets its decoder.

namespace npu {

struct Trial {
    /// Runs the model on a test picture. The tensors must stay valid until the description is
    /// made. It gives none if the model cannot be run.
    std::function<std::vector<TensorView>(const Description& so_far)> run{};
    bool is_inspection = false; ///< See ModelFacts::is_inspected.
};

/// Completes what is `stated` with what the best fitting decoder finds. Throws if a stated family
/// does not fit.
Description describe_model(std::string path, Signature signature, const Statements& stated,
                           const Trial& trial = {});

/// For an element that stands for one decoder. Throws if that cannot read the model.
Fit fit_of(const DecoderFactory& wanted, const Description& model);

/// The element that stands for the model's decoder, or null if it has none.
const char* element_for(const Description& model);

/// Runs a decoder's code. What a module throws becomes an Error that names its file.
template <typename Action>
auto on_behalf_of(const KnownDecoder& decoder, Action act) {
    if (decoder.file.empty())
        return act();
    try {
        return act();
    } catch (const std::exception& error) {
        throw Error(Error::Kind::Runtime, "The decoder ", decoder.file, " failed: ", error.what());
    } catch (...) {
        throw Error(Error::Kind::Runtime, "The decoder ", decoder.file,
                    " failed: it threw what is no std::exception.");
    }
}

} // namespace npu
