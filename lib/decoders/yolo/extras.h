#pragma once

#include "decoders/yolo/head.h"

// The values that follow a candidate's classes: mask coefficients, keypoints or an angle.

namespace npu::yolo {

struct ExtrasGuess {
    Extras kind = Extras::None;
    int channels = 0;
    int rank = 0; ///< Adds to its reading's.
    KeypointShape keypoints{};
};

/// What the prototypes and the hints allow. Only decoded keypoints can be told by their values, so
/// with `is_decoded` any usual number of them is a guess.
std::vector<ExtrasGuess> guess_extras(const Hints& hints, const Prototypes& prototypes,
                                      bool is_decoded);

/// How many classes there are among `room` values of which the guess takes the last. 0 if they do
/// not fit. A stated count may leave values unused.
int classes_in(int room, const ExtrasGuess& guess, const Hints& hints);

/// Gives the guess to a head whose Grid::extras hold all that follows the classes. False if no
/// formula is known for the two together.
bool apply(const ExtrasGuess& guess, const Hints& hints, const Prototypes& prototypes, Head& head);

} // namespace npu::yolo
