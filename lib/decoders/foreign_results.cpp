#include "decoders/foreign_results.h"

#include <algorithm>
#include <cmath>

#include <glib.h>

#include "npu/error.h"

namespace npu {

namespace {

void expect(bool holds, const char* otherwise) {
    if (!holds)
        throw Error(Error::Kind::Runtime, "It gave ", otherwise, ".");
}

void check_numbers(const std::vector<float>& numbers) {
    expect(std::all_of(numbers.begin(), numbers.end(), [](float n) { return std::isfinite(n); }),
           "a value that is NaN or infinite");
}

void check_score(float score) {
    expect(score >= 0 && score <= 1, "a score that is NaN, or not from 0 to 1");
}

void check(const std::string& text) {
    expect(g_utf8_validate(text.c_str(), text.size(), nullptr), "a text that is not UTF-8");
}

void check(const Point& point) {
    expect(std::isfinite(point.x) && std::isfinite(point.y),
           "a coordinate that is NaN or infinite");
}

void check(const Box& box) {
    check(Point{box.x1, box.y1});
    check(Point{box.x2, box.y2});
}

void check(const Keypoint& keypoint) {
    check(keypoint.at);
    check_score(keypoint.score);
}

void check(const Classification& found) {
    expect(found.class_id >= 0, "a negative class");
    check_score(found.score);
    check(found.label);
}

void check(const Embedding& embedding) {
    check_numbers(embedding.values);
}

void check(const Attribute& attribute) {
    check(attribute.name);
    check_score(attribute.score);
    if (const auto* text = std::get_if<std::string>(&attribute.value))
        check(*text);
    else if (const auto* number = std::get_if<float>(&attribute.value))
        check_numbers({*number});
    else
        check_numbers(std::get<std::vector<float>>(attribute.value));
}

void check(const Segmentation& segmentation) {
    check(segmentation.box);
    const ClassMap* map = segmentation.map.get();
    expect(map && map->labels && map->size.width > 0 && map->size.height > 0 &&
               map->ids.size() == static_cast<size_t>(map->size.width) * map->size.height &&
               *std::max_element(map->ids.begin(), map->ids.end()) < map->labels->size(),
           "a class map whose size, ids and labels do not agree");
}

void check(const Object& object);

template <typename List>
void check_each(const List& items) {
    for (const auto& item : items)
        check(item);
}

void check(const Object& object) {
    check(static_cast<const Classification&>(object));
    check(object.box);
    if (object.corners)
        check_each(*object.corners);
    if (object.mask)
        check(*object.mask);
    check_each(object.keypoints);
    check_each(object.objects);
    check_each(object.classes);
    check_each(object.embeddings);
    check_each(object.attributes);
}

} // namespace

void check_foreign_results(const Results& results, int class_count) {
    for (const Object& object : results.objects)
        expect(class_count == 0 || object.class_id < class_count, "a class beyond its class_count");
    check_each(results.objects);
    check_each(results.classes);
    check_each(results.embeddings);
    check_each(results.segmentations);
    check_each(results.attributes);
}

} // namespace npu
