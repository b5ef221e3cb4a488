// Targets for what people type, and for other programs' text.

#include <cmath>
#include <cstdio>

#include "appliance/common/log.h"
#include "appliance/config/config.h"
#include "backends/opencv/network_files.h"
#include "compare/text_dumps.h"
#include "decoders/common/shared_keys.h"
#include "decoders/decoding.h"
#include "eval/dataset.h"
#include "fuzz/invariants.h"
#include "fuzz/target.h"
#include "infer/regions.h"
#include "infer/stage.h"
#include "match/gallery.h"
#include "model/labels.h"
#include "model/modelinfo.h"
#include "model/vendor_files.h"
#include "publish/broker.h"
#include "track/zone_counter.h"
#include "vision/color_ranges.h"

namespace npu::fuzz {

namespace {

/// Of an input of open size, with outputs that suit three classes at 64x64.
Signature small_detector() {
    Signature signature;
    signature.input =
        TensorInfo::dense("images", DataType::Int8, {1, 3, kDynamic, kDynamic}, {1 / 64.F, 0});
    signature.outputs = {TensorInfo::dense("boxes8", DataType::Float32, {1, 4, 8, 8}),
                         TensorInfo::dense("scores8", DataType::Float32, {1, 3, 8, 8})};
    return signature;
}

void feed_modelinfo(std::string_view input) {
    write_file("labels.txt", "one\ntwo\nthree\n");
    const ModelInfo file(without_extension(write_file("model.onnx.modelinfo", input)));
    NPU_REQUIRE(file.program() >= 0);
    file.node_names();
    check_model(small_detector(), file.statements(small_detector(), keys_of(built_in_decoders())));
}

/// The kind of model, its description, and the second file that may go with that.
void feed_vendor_files(std::string_view input) {
    const auto parts = parts_of(input, 3);
    const bool is_xmodel = parts[0] == "xmodel";
    const std::string model = write_file(is_xmodel ? "zoo/net.xmodel" : "zoo/net.cvimodel", "");
    const std::vector<std::string> files{
        write_file(is_xmodel ? "zoo/net.prototxt" : "zoo/net.mud", parts[1]),
        write_file(is_xmodel ? "zoo/label.json" : "zoo/net.json", parts[2])};
    write_file("zoo/net_officialcfg.prototxt", parts[1]);
    Keys keys = description_keys();
    add_keys(keys, pixel_keys());
    add_keys(keys, object_options());
    Signature signature = small_detector();
    signature.input = TensorInfo::dense("images", DataType::Int8, {1, 3, 64, 64}, {1 / 64.F, 0});
    for (const std::string& file : files)
        accepts([&] { check_model(signature, read_vendor_files({file}, model, signature, keys)); });
}

void feed_gallery(std::string_view input) {
    const Gallery gallery = Gallery::read(write_file("people.gallery", input));
    const auto [name, cosine] = gallery.nearest(std::vector<float>(gallery.length(), 1));
    NPU_REQUIRE(is_utf8(name) && cosine <= 1);
}

void feed_labels(std::string_view input) {
    Statements stated;
    stated.labels = read_labels(write_file("labels.txt", input));
    check_statements(stated);
    for (const int count : {1, 3})
        accepts([&] { NPU_REQUIRE(fit_labels(*stated.labels, count).size() == size_t(count)); });
}

void feed_metadata(std::string_view input) {
    constexpr const char* kKeys[] = {"names", "imgsz", "task", "stride", "kpt_shape", "format"};
    const auto values = parts_of(input, std::size(kKeys));
    Signature signature = small_detector();
    for (size_t index = 0; index < values.size(); ++index)
        signature.metadata[kKeys[index]] = values[index];
    check_model(signature);
}

/// A Darknet .cfg or a Caffe .prototxt, up to where OpenCV takes over.
void feed_network(std::string_view input) {
    write_file("network.weights", "");
    write_file("network.caffemodel", "");
    const char* name = input.substr(0, 1) == "[" ? "network.cfg" : "network.prototxt";
    check_model(opencv::open_network_files(write_file(name, input))->describe());
}

/// It makes no pipeline, since a launch line can do anything.
void feed_config(std::string_view input) {
    NPU_REQUIRE(is_utf8(appliance::redacted(input)));
    const appliance::Config config(write_file("appliance.conf", input));
    for (const appliance::PipelineConfig& pipeline : config.pipelines()) {
        NPU_REQUIRE(pipeline.source_timeout.count() > 0 && is_utf8(pipeline.name));
        NPU_REQUIRE(pipeline.default_topic.find_first_of("+#") == std::string::npos);
        NPU_REQUIRE(appliance::is_mistake(pipeline.blame("detector: cannot read model.onnx")));
    }
}

/// An address, then a file of credentials. Nothing connects.
void feed_broker(std::string_view input) {
    const auto parts = parts_of(input, 2);
    write_file("key.pem", "-----BEGIN NOTHING-----");
    const Broker broker = Broker::from(std::string(parts[0]), write_file("mqtt.conf", parts[1]));
    NPU_REQUIRE(!broker.host.empty() && broker.port > 0 && broker.port <= UINT16_MAX);
}

/// Someone then walks across the picture.
void feed_zones(std::string_view input) {
    ZoneCounter counter(ZoneFile::read(write_file("zones.ini", input)), std::chrono::seconds(1));
    for (const float at : {0, 100, 200, 300, 400, 500}) {
        Results results;
        results.objects = {{{0, "person", 1}, {at, at / 2, at + 40, at / 2 + 100}}};
        results.objects[0].track_id = 1;
        results.stages.emplace_back().tracked = true;
        counter.count(results, {{640, 480}});
        for (const Zone& zone : results.zones) {
            NPU_REQUIRE(is_utf8(zone.name) && zone.inside >= 0 && zone.inside <= 1);
            for (const Point& point : zone.points)
                NPU_REQUIRE(std::isfinite(point.x + point.y));
        }
    }
}

void check_regions(const RegionSettings& settings) {
    const Rect frame{0, 0, 1920, 1080};
    const auto found = RegionFinder().find(settings, {0, {}, frame.size()}, {{640, 640}}, nullptr);
    NPU_REQUIRE(found.regions.size() <= kMaxRegions);
    for (const Region& region : found.regions)
        NPU_REQUIRE(!region.area.empty() && intersect(region.area, frame) == region.area);
}

void check_colors(const ColorRanges& colors) {
    for (const auto& [class_id, low, high] : colors.ranges) {
        NPU_REQUIRE(class_id > 0 && static_cast<size_t>(class_id) < colors.labels.size());
        for (size_t axis = 0; axis < low.size(); ++axis)
            NPU_REQUIRE(low[axis] >= 0 && low[axis] <= high[axis] && high[axis] <= UINT8_MAX);
    }
}

/// The same text as the value of each property that has a syntax.
void feed_properties(std::string_view text) {
    static const auto detector = [] {
        Statements stated;
        stated.settings.set("input-size", "64x64");
        stated.labels = {{"person", "traffic light", "7"}, "The labels"};
        return std::make_shared<const Description>(*check_model(small_detector(), stated));
    }();
    Settings options;
    options.set("classes", std::string(text));
    Decoding decoding;
    decoding.set_options(options);
    accepts([&] { decoding.prepare(detector); });
    accepts([&] { check_colors(ColorRanges::parse(text)); });

    RegionSettings regions;
    regions.source = RegionSource::Rectangles;
    if (accepts([&] { regions.rectangles = parse_rectangles(text); }))
        accepts([&] { check_regions(regions); });
    regions.source = RegionSource::Tiles;
    if (accepts([&] { regions.tile_size = parse_size(text, "tile-size"); }))
        accepts([&] { check_regions(regions); });

    Statements stated;
    for (const Keys* keys : {&description_keys(), &pixel_keys()}) {
        for (const Key& key : *keys)
            accepts([&] { stated.settings.set(key.name, checked(key, text, key.name)); });
    }
    check_model(small_detector(), stated);
}

/// A file's name, its values, and the mapper's graph.
void feed_text_dump(std::string_view input) {
    const auto parts = parts_of(input, 3);
    cli::LayerGraph graph;
    accepts([&] { graph = cli::read_layer_graph(write_file("cnn_net_tree.dot", parts[2])); });
    for (const cli::LayerGraph::Node& node : graph.nodes) {
        for (const size_t user : node.users)
            NPU_REQUIRE(user < graph.nodes.size());
    }

    const std::string name(parts[0]);
    if (!cli::is_text_dump(name) || name.find_first_of({'/', '\0'}) != name.npos)
        return;
    const std::string path = write_file("text-dump/" + name, parts[1]);
    accepts([&] {
        for (const cli::Layer& layer : cli::read_text_dumps(folder_of(path), graph).layers) {
            const auto count = static_cast<int64_t>(layer.load().size());
            NPU_REQUIRE(layer.shape.empty() ||
                        TensorInfo::dense("", {}, layer.shape).element_count() == count);
        }
    });
    std::remove(path.c_str());
}

void check_dataset(const cli::Dataset& dataset) {
    NPU_REQUIRE(!dataset.samples.empty());
    for (const cli::Dataset::Sample& sample : dataset.samples) {
        for (const cli::Truth& truth : sample.truths) {
            NPU_REQUIRE(static_cast<size_t>(truth.category) < dataset.categories.size());
            NPU_REQUIRE(truth.width >= 0 && truth.height >= 0);
            NPU_REQUIRE(std::isfinite(truth.x + truth.y + truth.width + truth.height + truth.area));
        }
    }
}

void feed_coco(std::string_view input) {
    write_file("coco/val/a.jpg", "");
    check_dataset(cli::read_coco_dataset(write_file("coco/annotations/val.json", input), ""));
}

/// The rows of a picture, the names of the classes, a list of pictures, and a data.yaml.
void feed_yolo(std::string_view input) {
    const auto parts = parts_of(input, 4);
    write_file("yolo/images/a.jpg", "");
    write_file("yolo/labels/a.txt", parts[0]);
    const std::string names = write_file("yolo/classes.txt", parts[1]);
    if (parts[1].empty())
        std::remove(names.c_str());
    const std::string list = write_file("yolo/val.txt", parts[2]);
    const std::string start = !parts[3].empty()   ? write_file("yolo/set.yaml", parts[3])
                              : !parts[2].empty() ? list
                                                  : folder_of(list);
    check_dataset(cli::read_yolo_dataset(start, 2));
}

const Target kTargets[] = {
    {"modelinfo", feed_modelinfo}, {"labels", feed_labels},
    {"metadata", feed_metadata},   {"network", feed_network},
    {"config", feed_config},       {"broker", feed_broker},
    {"zones", feed_zones},         {"properties", feed_properties},
    {"text-dump", feed_text_dump}, {"coco", feed_coco},
    {"yolo", feed_yolo},           {"vendor-files", feed_vendor_files},
    {"gallery", feed_gallery},
};

} // namespace

} // namespace npu::fuzz
