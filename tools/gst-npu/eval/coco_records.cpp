#include "eval/coco_records.h"

#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

#include "base/file.h"

namespace npu::cli {

namespace {

using Json = nlohmann::json;

constexpr uint64_t kMaxJsonSize = uint64_t{16} << 30;

constexpr std::string_view kLists[] = {"images", "annotations", "categories"};
constexpr std::string_view kKeys[] = {"id",     "file_name", "coco_url", "width",
                                      "height", "name",      "image_id", "category_id",
                                      "bbox",   "area",      "iscrowd"};

template <size_t N>
bool is_among(std::string_view name, const std::string_view (&names)[N]) {
    return std::count(names, names + N, name) > 0;
}

/// Such as ": unexpected ']'". The rest of the library's text may quote megabytes.
std::string cause_of(const Json::exception& error) {
    const std::string_view text = error.what();
    const size_t dash = text.find(" - ");
    if (dash == text.npos)
        return {};
    return concat(": ", text.substr(dash + 3, text.find(';', dash) - dash - 3));
}

class RecordStream final : public Json::json_sax_t {
public:
    RecordStream(const std::string& path, std::function<void(const Record&)> take)
        : file_(path, "data set", kMaxJsonSize), record_{path}, take_(std::move(take)) {}

    void run() {
        Json::sax_parse(file_.bytes(), this, Json::input_format_t::json, /*strict=*/true,
                        /*ignore_comments=*/true);
    }

    bool null() override { return true; }
    bool boolean(bool value) override { return add(value ? "1" : "0"); }
    bool number_integer(int64_t value) override { return !wanted() || add(std::to_string(value)); }
    bool number_unsigned(uint64_t value) override {
        return !wanted() || add(std::to_string(value));
    }
    bool number_float(double value, const std::string& /*text*/) override {
        return !wanted() || add(Json(value).dump());
    }
    bool string(std::string& value) override { return add(value); }
    bool binary(Json::binary_t& /*value*/) override { return true; }

    bool key(std::string& name) override {
        if (depth_ == 1) {
            record_.list = name;
            record_.place = 0;
        } else if (depth_ == kRecordDepth) {
            key_ = is_among(name, kKeys) && is_among(record_.list, kLists) ? name : "";
        }
        return true;
    }

    bool start_object(size_t /*size*/) override {
        if (++depth_ == kRecordDepth) {
            record_.fields.clear();
            ++record_.place;
        }
        return true;
    }

    bool end_object() override {
        if (depth_-- == kRecordDepth && is_among(record_.list, kLists))
            take_(record_);
        key_.clear();
        return true;
    }

    bool start_array(size_t /*size*/) override {
        if (depth_++ == 0)
            throw Error(Error::Kind::Settings, record_.path, " is a list, such as COCO's results. ",
                        "Name the file of annotations.");
        return true;
    }

    bool end_array() override {
        --depth_;
        return true;
    }

    bool parse_error(size_t position, const std::string& /*token*/,
                     const Json::exception& error) override {
        const std::string_view before = file_.bytes().substr(0, position);
        if (position > file_.bytes().size())
            throw Error(Error::Kind::Settings, record_.path, " ends after ", before.size(),
                        " bytes, in the middle of its JSON. Copy or download it again.");
        throw Error(Error::Kind::Settings, record_.path, " is not UTF-8 JSON at line ",
                    1 + std::count(before.begin(), before.end(), '\n'), ", byte ", position,
                    cause_of(error), ".");
    }

private:
    static constexpr int kRecordDepth = 3;

    bool wanted() const { return !key_.empty() && depth_ <= kRecordDepth + 1; }

    bool add(const std::string& value) {
        if (wanted())
            record_.fields[key_].push_back(value);
        return true;
    }

    MappedFile file_;
    Record record_;
    std::function<void(const Record&)> take_;
    int depth_ = 0;
    std::string key_;
};

} // namespace

const std::string& Record::text(const char* key) const {
    if (!has(key))
        refuse("has no \"", key, "\".");
    return fields.at(key).front();
}

double Record::number(const char* key, size_t index) const {
    const std::string& value = index == 0 ? text(key) : fields.at(key).at(index);
    char* end = nullptr;
    const double number = g_ascii_strtod(value.c_str(), &end);
    if (value.empty() || *end != '\0' || !(std::abs(number) < 1e9))
        refuse("has \"", value, "\" in \"", key, "\", which is not a usable number.");
    return number;
}

RecordId Record::id(const char* key) const {
    std::string value = text(key);
    if (value.size() > 2 && value.compare(value.size() - 2, 2, ".0") == 0)
        value.resize(value.size() - 2);
    const int64_t number = g_ascii_strtoll(value.c_str(), nullptr, 10);
    return {value, std::to_string(number) == value ? std::optional(number) : std::nullopt};
}

void read_coco_records(const std::string& path, std::function<void(const Record&)> take) {
    RecordStream(path, std::move(take)).run();
}

} // namespace npu::cli
