#include <optional>

#include <nlohmann/json.hpp>

#include "formats/json_values.h"

namespace {

/// Far beyond any side file. Each value holds its whole path.
constexpr size_t kLongestPath = 200;

/// nlohmann's parser calls these.
class Collector {
public:
    Collector(std::vector<npu::json::Value>& values, std::string& problem)
        : values_(values), problem_(problem) {}

    bool null() { return add(""); }
    bool boolean(bool value) { return add(value ? "true" : "false"); }
    bool number_integer(int64_t value) { return add(std::to_string(value)); }
    bool number_unsigned(uint64_t value) { return add(std::to_string(value)); }
    bool number_float(double /*value*/, const std::string& text) { return add(text); }
    bool string(const std::string& text) { return add(text); }
    static bool binary(const nlohmann::json::binary_t& /*bytes*/) { return false; }

    bool start_object(size_t /*size*/) { return open(std::nullopt); }
    bool start_array(size_t /*size*/) { return open(0); }
    bool end_object() { return close(); }
    bool end_array() { return close(); }

    bool key(const std::string& name) {
        key_ = name.substr(0, kLongestPath);
        return true;
    }

    bool parse_error(size_t byte, const std::string& /*token*/, const std::exception& /*error*/) {
        problem_ = "it breaks off or goes wrong at byte " + std::to_string(byte);
        return false;
    }

private:
    struct Level {
        std::string path;
        std::optional<int> next_index;
    };

    std::string next_path() {
        if (levels_.empty())
            return "";
        auto& [path, index] = levels_.back();
        return path + "/" + (index ? std::to_string((*index)++) : key_);
    }

    bool add(const std::string& text) {
        values_.push_back({next_path(), text});
        return true;
    }

    bool open(std::optional<int> first_index) {
        levels_.push_back({next_path(), first_index});
        if (levels_.back().path.size() > kLongestPath)
            problem_ = "it is nested too deeply";
        return problem_.empty();
    }

    bool close() {
        levels_.pop_back();
        return true;
    }

    std::vector<npu::json::Value>& values_;
    std::string& problem_;
    std::vector<Level> levels_;
    std::string key_;
};

} // namespace

void npu_parse_json(const std::string& text, std::vector<npu::json::Value>& values,
                    std::string& problem) {
    Collector collector(values, problem);
    // Not json::sax_parse(), which would bring the readers of five binary formats along.
    using Input = decltype(nlohmann::detail::input_adapter(text));
    nlohmann::detail::parser<nlohmann::json, Input>(nlohmann::detail::input_adapter(text), nullptr,
                                                    true, true)
        .sax_parse(&collector);
}
