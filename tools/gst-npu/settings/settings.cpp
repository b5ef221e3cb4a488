// gst-npu settings lists what can be said about a model, from the declarations.

#include "cli/command.h"
#include "cli/json.h"
#include "decoders/registry.h"
#include "infer/stage.h"

namespace npu::cli {

namespace {

struct Group {
    std::string title;
    std::string where;
    Keys keys;
};

/// A module cannot add properties.
Keys properties_among(const Keys& options) {
    const Keys properties = options_of(built_in_decoders());
    Keys found;
    std::copy_if(options.begin(), options.end(), std::back_inserter(found), [&](const Key& key) {
        return std::any_of(properties.begin(), properties.end(),
                           [&](const Key& property) { return same_name(key.name, property.name); });
    });
    return found;
}

std::vector<Group> all_groups() {
    constexpr char kHeader[] = "npuinfer, or the [modelinfo] section";
    std::vector<Group> groups{
        {"Loading", "npuinfer", {kBackend, kLabels, kThreads, kRequests, kInputSize, kLayout}},
        {"Pixels", "npupreprocess, or the input's section of a .modelinfo", pixel_keys()},
        {"Any model", kHeader, {kFamily, kAlign, kContext}}};
    for (const auto& [factory, file] : all_decoders()) {
        groups.push_back({concat("Models for the decoder ", factory->name),
                          file.empty() ? kHeader : "the [modelinfo] section", factory->keys});
        groups.push_back({concat("Results of the decoder ", factory->name), "npudecode",
                          properties_among(factory->options)});
    }
    return groups;
}

std::string values_of(const Key& key) {
    if (key.name == std::string_view(kFamily.name)) {
        std::vector<std::string> families;
        for (const KnownDecoder& decoder : all_decoders())
            families.push_back(join(families_of(*decoder.factory), ", "));
        return join(families, ", ");
    }
    switch (key.type) {
    case Key::Type::Flag:
        return "true, false";
    case Key::Type::Integer:
    case Key::Type::Number:
        return concat(key.least, " to ", key.most);
    case Key::Type::Numbers:
        return "numbers";
    case Key::Type::Choice:
        return join(choices_of(key), ", ");
    case Key::Type::Text:
        break;
    }
    return "text";
}

class ListSettings : public Command {
public:
    void declare(Options& options) override { options.json(json_); }

    Exit run(const Operands& /*operands*/) override {
        Json all = Json::array();
        for (const auto& [title, where, keys] : all_groups()) {
            if (keys.empty())
                continue;
            Json& group = all.emplace_back(Json{{"title", title}, {"where", where}});
            if (!json_)
                print_line(title, ", on ", where, ":");
            for (const Key& key : keys) {
                group["settings"].push_back({{"name", key.name},
                                             {"values", values_of(key)},
                                             {"default", or_null(std::string(key.initial))},
                                             {"help", key.help}});
                if (json_)
                    continue;
                print_line("  ", key.name, " (", values_of(key), *key.initial ? "; default " : "",
                           key.initial, ")");
                print_line("      ", key.help);
            }
        }
        if (json_)
            print_json({{"groups", all}});
        return Exit::Success;
    }

private:
    bool json_ = false;
};

const Listed<ListSettings> kListed({"settings", "", "List the settings of models and decoders", R"(
Each is a property, and most are options of the subcommands too. The decoders on
GST_NPU_DECODER_PATH are included, so this also shows whether one loads.
)"});

} // namespace

} // namespace npu::cli
