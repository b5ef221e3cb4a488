#include "boards/sophgo/sensor_config.h"

#include <algorithm>

#include "base/file.h"
#include "base/parse.h"
#include "formats/key_file.h"

namespace npu::board::sophgo {

namespace {

constexpr const char* kUsualPaths[] = {"/mnt/data/sensor_cfg.ini",
                                       "/mnt/system/usr/bin/sensor_cfg.ini"};

constexpr Choice<uint32_t> kBayerOrders[] = {{"BGGR", 0}, {"GBRG", 1}, {"GRBG", 2}, {"RGGB", 3}};

/// Each in the form of the sensor property.
constexpr Choice<const char*> kSensors[] = {
    {"GCORE_GC02M1_MIPI_2M_30FPS_10BIT", "Gc02m1,1600x1200,30,RGGB"},
    {"GCORE_GC2053_MIPI_2M_30FPS_10BIT", "Gc2053,1920x1080,30,RGGB"},
    {"GCORE_GC2083_MIPI_2M_30FPS_10BIT", "Gc2083,1920x1080,30,RGGB"},
    {"GCORE_GC2093_MIPI_2M_30FPS_10BIT", "Gc2093,1920x1080,30,RGGB"},
    {"GCORE_GC4653_MIPI_4M_30FPS_10BIT", "Gc4653,2560x1440,30,GRBG"},
    {"GCORE_GC4653_MIPI_720P_60FPS_10BIT", "Gc4653,1280x720,60,GRBG"},
    {"OV_OS04A10_MIPI_4M_1440P_30FPS_12BIT", "Os04a10,2560x1440,30,BGGR"},
    {"OV_OV5647_MIPI_2M_30FPS_10BIT", "Ov5647,1920x1080,30,BGGR"},
    {"SMS_SC035GS_MIPI_480P_120FPS_12BIT", "SC035GS,640x480,120,BGGR"},
    {"SMS_SC2336_MIPI_2M_30FPS_10BIT", "SC2336,1920x1080,30,BGGR"},
    {"SONY_IMX335_MIPI_4M_30FPS_12BIT", "Imx335,2560x1440,30,RGGB"},
};

constexpr char kSensorForm[] = "DRIVER,WIDTHxHEIGHT,RATE,BAYER, such as Gc2083,1920x1080,30,RGGB";

SensorModel parse_model(std::string_view text) {
    const auto parts = words(text, ",; ");
    const auto sides = parts.size() == 4 ? split(parts[1], "xX") : parts;
    if (parts.size() != 4 || sides.size() != 2)
        throw Error(Error::Kind::Settings, "sensor is \"", text, "\". Write ", kSensorForm, ".");
    const auto side = [&](int index) {
        return parse_int(sides[index], 64, 4096, "A side in sensor");
    };
    return {concat("stSns", parts[0], "_Obj"),
            {side(0), side(1)},
            parse_int(parts[2], 1, 240, "The rate in sensor"),
            parse_choice(parts[3], kBayerOrders, "The Bayer order in sensor")};
}

SensorModel known_model(const KeySection::Value& name) {
    std::vector<const char*> names;
    for (const auto& [known, model] : kSensors) {
        if (same_name(name.text, known))
            return parse_model(model);
        names.push_back(known);
    }
    throw Error(Error::Kind::Settings, name.origin, " is \"", name.text,
                "\", a sensor that gst-npu ",
                "does not know. Correct it, or describe it in the sensor property as ", kSensorForm,
                ". Known are ", join(names, ", "), ".");
}

std::string find_file(const std::string& chosen) {
    if (!chosen.empty())
        return chosen;
    if (const char* usual = g_getenv("GST_NPU_SENSOR_CONFIG"))
        return usual;
    for (const char* path : kUsualPaths) {
        if (file_exists(path))
            return path;
    }
    throw Error(Error::Kind::NotFound, "No camera program runs, and the sensor cannot be started ",
                "without ", join(kUsualPaths, " or "),
                ". Copy there the file of the board's image ",
                "that fits your sensor, or name it in sensor-config.");
}

/// The vendor's reader ends a value at a comment.
std::optional<KeySection::Value> take(KeySection& section, const char* key) {
    auto value = section.take(key);
    if (value)
        value->text = std::string(split(value->text, ";#")[0]);
    return value;
}

KeySection::Value require(KeySection& section, const char* key) {
    if (auto value = take(section, key))
        return *value;
    throw Error(Error::Kind::Settings, section.origin(), " lacks ", key,
                ". Add it, or copy the file anew from the board's image.");
}

int number(KeySection& section, const char* key, int least, int most, int otherwise) {
    const auto value = take(section, key);
    return value ? parse_int(value->text, least, most, value->origin) : otherwise;
}

template <typename T>
void read_five(const KeySection::Value& value, int least, int most, std::array<T, 5>& numbers) {
    const auto parts = words(value.text, ", \t");
    if (parts.size() != numbers.size())
        throw Error(Error::Kind::Settings, value.origin, " is \"", value.text,
                    "\". Give five numbers between commas: the clock, and four data lanes.");
    for (size_t index = 0; index < parts.size(); ++index)
        numbers[index] = parse_int(parts[index], least, most, value.origin);
}

/// Stock files have "29" for 0x29, which the vendor's samples read as a decimal. A sensor's driver
/// ignores an address that the sensor cannot have, so it is offered both.
std::vector<int> read_addresses(KeySection& section) {
    const auto value = take(section, "sns_i2c_addr");
    if (!value || value->text == "-1")
        return {};
    char* end = nullptr;
    const long as_hexadecimal = std::strtol(value->text.c_str(), &end, 16);
    if (*end != 0 || as_hexadecimal <= 0 || as_hexadecimal > 0x127)
        throw Error(Error::Kind::Settings, value->origin, " is \"", value->text,
                    "\". Give the sensor's address, such as 0x29.");
    const int address = static_cast<int>(as_hexadecimal);
    return {address, to_int(value->text).value_or(address)};
}

} // namespace

SensorConfig SensorConfig::read(const CameraSettings& settings) {
    SensorConfig config;
    config.path = find_file(settings.sensor_file);
    auto sections = KeySection::read_all(config.path, {"sensor configuration", "", true});
    const auto found = std::find_if(sections.begin(), sections.end(), [](const KeySection& each) {
        return same_name(each.name(), "sensor");
    });
    if (found == sections.end())
        throw Error(Error::Kind::Settings, config.path, " has no [sensor] section. Copy the file ",
                    "anew from the board's image.");
    KeySection& section = *found;

    const KeySection::Value name = require(section, "name");
    config.name = name.text;
    config.model = settings.sensor.empty() ? known_model(name) : parse_model(settings.sensor);
    const KeySection::Value bus = require(section, "bus_id");
    config.bus = parse_int(bus.text, 0, 127, bus.origin);
    config.addresses = read_addresses(section);
    abi::Wiring& wiring = config.wiring;
    wiring.receiver = number(section, "mipi_dev", 0, 255, 255);
    const auto lanes = require(section, "lane_id");
    read_five(lanes, -1, 5, wiring.lanes);
    for (const auto lane : wiring.lanes) {
        if (lane >= 0 && std::count(wiring.lanes.begin(), wiring.lanes.end(), lane) > 1)
            throw Error(Error::Kind::Settings, lanes.origin, " has the lane ", lane,
                        " twice. Give each once, and -1 for those that are not wired.");
    }
    if (const auto swaps = take(section, "pn_swap"))
        read_five(*swaps, 0, 1, wiring.swaps);
    wiring.chooses_clock = number(section, "mclk_en", 0, 1, 0) == 1;
    wiring.clock = number(section, "mclk", 0, 3, 0);
    const int orientation = number(section, "orien", 0, 3, 0);
    config.mirror = (orientation & 1) != 0;
    config.flip = (orientation & 2) != 0;

    // Images add keys of their own, so an unknown one is no error.
    for (const auto& [key, value] : section.take_rest())
        settings.warn(concat(value.origin, " is ignored."));
    return config;
}

} // namespace npu::board::sophgo
