#include "match/matcher.h"

#include "npu/error.h"

namespace npu {

namespace {

constexpr char kAttribute[] = "name";
constexpr char kUnknown[] = "unknown";
/// A wrong name is worse than none, so a stranger who takes over a track loses it in three
/// readings.
constexpr float kFading = 0.7F;

} // namespace

Matcher::Matcher(const std::string& gallery_path, std::string stage)
    : path_(gallery_path), gallery_(Gallery::read(gallery_path)), stage_(std::move(stage)) {}

std::string Matcher::find_stage(const std::vector<StageReport>& stages) const {
    std::string other;
    for (const StageReport& stage : stages) {
        if (stage.embedding_model == gallery_.model())
            return stage.name;
        other = stage.embedding_model != 0 ? stage.name : other;
    }
    if (other.empty())
        throw Error(Error::Kind::Settings,
                    "No model gives embeddings. Put npudetect with the model ",
                    gallery_.model_name(), " before npumatch.");
    throw Error(Error::Kind::Settings, "The gallery ", path_, " was made with the model ",
                gallery_.model_name(), ", but the stage ", other,
                " has another file or other pixel settings, so its ",
                "embeddings cannot be compared with it. Make the gallery again with the same "
                "model, color-order, mean and scale.");
}

const Embedding* Matcher::own_among(const std::vector<Embedding>& embeddings) const {
    for (const Embedding& embedding : embeddings) {
        if (embedding.stage == own_stage_ && embedding.values.size() == gallery_.length())
            return &embedding;
    }
    return nullptr;
}

const Ballot::Entry& Matcher::vote(Ballot& ballot, const Embedding& embedding) const {
    const auto [name, cosine] = gallery_.nearest(embedding.values);
    if (cosine >= threshold_)
        return ballot.cast(name, cosine, cosine, kFading);
    // A near miss, as of a face that is turned away, says less than a plain stranger does.
    const float likeness = std::max(cosine, 0.F);
    return ballot.cast(kUnknown, likeness, 1 - likeness / std::max(threshold_, 1e-3F), kFading);
}

void Matcher::name(Object& object) {
    for (Object& inner : object.objects)
        name(inner);
    const Embedding* embedding = own_among(object.embeddings);
    if (!embedding)
        return;
    History untracked;
    if (object.track_id && !histories_.find(object.id, object.track_id))
        histories_.put(object.id, object.track_id, {});
    History& history = object.track_id ? *histories_.find(object.id, object.track_id) : untracked;
    if (history.last_values != embedding->values) {
        history.last_values = embedding->values;
        vote(history.ballot, *embedding);
    }
    const Ballot::Entry& leader = *history.ballot.leader();
    object.attributes.push_back({kAttribute, leader.text, leader.score, stage_});
}

void Matcher::name(Results& results, float threshold) {
    threshold_ = threshold;
    own_stage_ = find_stage(results.stages);
    histories_.begin_frame(++frames_);
    for (Object& object : results.objects)
        name(object);
    if (const Embedding* embedding = own_among(results.embeddings)) {
        Ballot alone;
        const Ballot::Entry& entry = vote(alone, *embedding);
        results.attributes.push_back({kAttribute, entry.text, entry.score, stage_});
    }
}

} // namespace npu
