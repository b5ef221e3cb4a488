#include <cmath>

#include <gmock/gmock.h>

#include "publish/json_line.h"

namespace npu::test {
namespace {

using testing::EndsWith;
using testing::HasSubstr;

std::string json_of(const Results& results) {
    return to_json({0, 0, {768, 576}, &results});
}

TEST(JsonLine, RoundsScoresAndBoxes) {
    Results results;
    results.objects = {{{16, "dog", 0.85504F}, {132.84F, 206.56F, 325.7F, 543.1F}}};
    EXPECT_EQ(json_of(results),
              R"({"version":1,"frame":0,"pts_ns":0,"width":768,"height":576,"objects":[)"
              R"({"class_id":16,"label":"dog","score":0.855,"box":[132.8,206.6,325.7,543.1]}]})");
}

TEST(JsonLine, FrameWithoutTimeOrResults) {
    EXPECT_EQ(to_json({7, std::nullopt, {2, 1}, nullptr}),
              R"({"version":1,"frame":7,"pts_ns":null,"width":2,"height":1,"objects":[],)"
              R"("inferred":false})");
}

TEST(JsonLine, KeepsEveryDigitOfATime) {
    EXPECT_THAT(to_json({0, 1'700'000'000'123'456'789, {}, nullptr}),
                HasSubstr(R"("pts_ns":1700000000123456789,)"));
}

TEST(JsonLine, ClassesAndEmbeddingStayValidJsonOnOneLine) {
    Results results;
    results.classes = {{3, "a\n\"b\"\\", 0.5F}};
    results.embeddings = {{{0.1F, -2, NAN}}};
    EXPECT_THAT(json_of(results),
                EndsWith(R"("objects":[],"classes":[{"class_id":3,"label":"a\n\"b\"\\",)"
                         R"("score":0.5}],"embedding":[0.1,-2.0,null]})"));
}

Object dog() {
    return {{16, "dog", 0.5F, "yolo"}, {1, 2, 3, 4}};
}

Segmentation diagonal() {
    return {std::make_shared<ClassMap>(ClassMap{{2, 2}, {1, 0, 0, 1}, nullptr, 0}), {0, 0, 4, 4}};
}

TEST(JsonLine, OneStageWithNothingToTellIsNotNamed) {
    Results results;
    results.objects = {dog()};
    results.stages = {{"yolo"}};
    EXPECT_THAT(json_of(results), EndsWith(R"("score":0.5,"box":[1.0,2.0,3.0,4.0]}]})"));
}

TEST(JsonLine, ShapesAndTrackOfAnObject) {
    Results results;
    Object& object = results.objects.emplace_back(dog());
    object.track_id = 7;
    object.predicted = true;
    object.hidden = true;
    object.corners = Quad{{{1, 2}, {3, 2}, {3, 4}, {1.04F, 4}}};
    object.keypoints = {{{1.26F, 2}, 0.9F}};
    object.mask = diagonal();
    object.stays = {{"lawn", std::chrono::seconds(2)}};
    EXPECT_THAT(json_of(results),
                EndsWith(R"(4.0],"track_id":7,"predicted":true,"hidden":true,)"
                         R"("corners":[[1.0,2.0],[3.0,2.0],[3.0,4.0],[1.0,4.0]],)"
                         R"("keypoints":[[1.3,2.0,0.9]],)"
                         R"("stays":[{"zone":"lawn","dwell_ns":2000000000}]}]})"));
    EXPECT_THAT(to_json({0, 0, {8, 8}, &results, true}),
                HasSubstr(R"("mask":{"width":2,"height":2,"box":[0.0,0.0,4.0,4.0],)"
                          R"("runs":[1,1,0,2,1,1]})"));
}

TEST(JsonLine, SeveralStagesSignTheirResults) {
    Results results;
    results.stages = {{"yolo"}, {"b\xFF", false}};
    results.embeddings = {{{3}, "b"}};
    Object& object = results.objects.emplace_back(dog());
    object.objects = {{{0, "nose", 1, "b"}, {1, 2, 2, 3}}};
    object.classes = {{2, "pug", 1, "b"}};
    object.embeddings = {{{1, 2}, "b"}};
    EXPECT_THAT(
        json_of(results),
        EndsWith(
            R"("score":0.5,"stage":"yolo","box":[1.0,2.0,3.0,4.0],"objects":[)"
            R"({"class_id":0,"label":"nose","score":1.0,"stage":"b","box":[1.0,2.0,2.0,3.0]}],)"
            R"("classes":[{"class_id":2,"label":"pug","score":1.0,"stage":"b"}],)"
            R"("embeddings":[{"stage":"b","values":[1.0,2.0]}]}],)"
            R"("embedding":[3.0],"embeddings":[{"stage":"b","values":[3.0]}],)"
            R"("stages":[{"name":"yolo"},{"name":"b�","inferred":false}]})"));
}

TEST(JsonLine, SkippedLateAndDropped) {
    Results results;
    StageReport& stage = results.stages.emplace_back(StageReport{"yolo", false});
    EXPECT_THAT(json_of(results), EndsWith(R"("objects":[],"inferred":false})"));
    stage.inferred = true;
    stage.dropped = 3;
    EXPECT_THAT(json_of(results), EndsWith(R"([],"stages":[{"name":"yolo","dropped":3}]})"));
    stage.dropped = 0;
    stage.late_from = SourceFrame{4, 160, {8, 6}};
    EXPECT_THAT(json_of(results), EndsWith(R"([],"stages":[{"name":"yolo","source":)"
                                           R"({"frame":4,"pts_ns":160,"width":8,"height":6}}]})"));
}

TEST(JsonLine, HistogramsZonesAndEvents) {
    Results results;
    results.histograms = {{"y", {5, 0}}};
    results.zones = {{"lawn", Zone::Kind::Area, {{0, 0}, {2, 0}, {0, 2}}, 1, 3, 2},
                     {"gate", Zone::Kind::Line, {{0, 0}, {2, 0}}, 0, 1, 0}};
    results.events = {{Event::Kind::Leave, "lawn", 7, 16, "dog", false, std::chrono::seconds(1)},
                      {Event::Kind::Cross, "gate", 7, 16, "dog", true},
                      {Event::Kind::Frozen}};
    for (size_t index = 0; index < results.events.size(); ++index)
        results.events[index].id = 11 + index;
    const std::string ending =
        R"("zones":[{"name":"lawn","type":"area","points":[[0.0,0.0],[2.0,0.0],[0.0,2.0]],)"
        R"("inside":1,"in":3,"out":2},)"
        R"({"name":"gate","type":"line","points":[[0.0,0.0],[2.0,0.0]],"in":1,"out":0}],)"
        R"("events":[{"id":11,"type":"leave","zone":"lawn","track_id":7,"class_id":16,)"
        R"("label":"dog","dwell_ns":1000000000},{"id":12,"type":"cross","zone":"gate",)"
        R"("track_id":7,"class_id":16,"label":"dog","direction":"in"},{"id":13,"type":"frozen"}]})";
    EXPECT_TRUE(has_event(ending, 13) && !has_event(ending, 1));
    EXPECT_THAT(json_of(results),
                EndsWith(R"("objects":[],"histograms":[{"channel":"y","bins":[5,0]}],)" + ending));
    EXPECT_THAT(to_json({0, 0, {8, 6}, &results, false, true, 1234}),
                EndsWith(R"("height":6,"unix_ms":1234,)" + ending));
}

} // namespace
} // namespace npu::test
