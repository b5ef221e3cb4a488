// The module that reads YAML, with libyaml.

#include <stdexcept>

#include <yaml.h>

#include "formats/yaml_values.h"
#include "npu/concat.h"

namespace npu::yaml {

namespace {

/// libyaml's time grows with the square of the depth.
constexpr int kMaxDepth = 32;

class Parser {
public:
    explicit Parser(const std::string& text) {
        if (!yaml_parser_initialize(&parser_))
            throw std::bad_alloc();
        yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.data()),
                                     text.size());
    }
    Parser(const Parser&) = delete;
    Parser& operator=(const Parser&) = delete;
    ~Parser() {
        yaml_event_delete(&event_);
        yaml_parser_delete(&parser_);
    }

    std::vector<Entry> read_top_level() {
        do
            advance();
        while (is(YAML_STREAM_START_EVENT) || is(YAML_DOCUMENT_START_EVENT));

        std::vector<Entry> entries;
        if (!is(YAML_MAPPING_START_EVENT))
            return entries;
        for (advance(); depth_ > 0; advance()) {
            std::string key = take_word().value_or("");
            advance();
            entries.push_back({std::move(key), take_items()});
        }
        return entries;
    }

private:
    bool is(yaml_event_type_t type) const { return event_.type == type; }
    bool opens() const { return is(YAML_MAPPING_START_EVENT) || is(YAML_SEQUENCE_START_EVENT); }

    void advance() {
        yaml_event_delete(&event_);
        if (!yaml_parser_parse(&parser_, &event_))
            throw std::runtime_error(concat(parser_.problem ? parser_.problem : "no memory",
                                            " in line ", parser_.problem_mark.line + 1));
        depth_ += opens() ? 1 : 0;
        depth_ -= is(YAML_MAPPING_END_EVENT) || is(YAML_SEQUENCE_END_EVENT) ? 1 : 0;
        if (depth_ > kMaxDepth)
            throw std::runtime_error("it is nested too deeply");
    }

    /// Passes over a node that is no word.
    std::optional<std::string> take_word() {
        if (is(YAML_SCALAR_EVENT))
            return std::string(reinterpret_cast<const char*>(event_.data.scalar.value));
        for (const int outside = depth_ - (opens() ? 1 : 0); depth_ > outside;)
            advance();
        return std::nullopt;
    }

    std::optional<std::vector<ListItem>> take_items() {
        std::vector<ListItem> items;
        if (!opens()) {
            const auto word = take_word();
            if (word && !word->empty())
                items.push_back({"", *word});
            return word ? std::optional(items) : std::nullopt;
        }
        const bool has_keys = is(YAML_MAPPING_START_EVENT);
        const int inside = depth_;
        bool is_plain = true;
        for (advance(); depth_ >= inside; advance()) {
            const auto key = has_keys ? take_word() : std::string();
            if (has_keys)
                advance();
            const auto value = take_word();
            is_plain = is_plain && key && value && !value->empty();
            items.push_back({key.value_or(""), value.value_or("")});
        }
        return is_plain ? std::optional(items) : std::nullopt;
    }

    yaml_parser_t parser_{};
    yaml_event_t event_{};
    int depth_ = 0;
};

} // namespace

} // namespace npu::yaml

void npu_parse_yaml(const std::string& text, std::vector<npu::yaml::Entry>& entries,
                    std::string& problem) {
    try {
        entries = npu::yaml::Parser(text).read_top_level();
    } catch (const std::runtime_error& error) {
        problem = error.what();
    }
}
