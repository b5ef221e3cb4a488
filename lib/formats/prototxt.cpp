#include "formats/prototxt.h"

#include <algorithm>

#include "base/file.h"
#include "base/parse.h"

namespace npu::prototxt {

namespace {

constexpr size_t kMaxSize = 1 << 20;
constexpr int kMaxDepth = 16;

class Parser {
public:
    Parser(std::string_view text, const std::string& path) : text_(text), path_(path) {}

    void read_fields(Field& block, int depth) {
        if (depth > kMaxDepth)
            fail("is nested too deeply");
        for (std::string_view name = next(); name != (depth == 0 ? "" : "}"); name = next()) {
            if (name.empty() || is_mark(name))
                fail(name.empty() ? "lacks a closing }" : "has a stray " + std::string(name));
            std::string_view value = next();
            value = value == ":" ? next() : value;
            if (value == "[") {
                for (value = next(); value != "]"; value = next())
                    add(block, name, value, depth);
            } else {
                add(block, name, value, depth);
            }
        }
    }

private:
    static constexpr std::string_view kMarks = "{}<>[]:";
    static constexpr std::string_view kGaps = " \t\n\v\f,;";

    static bool is_mark(std::string_view token) { return kMarks.find(token[0]) != kMarks.npos; }

    void add(Field& block, std::string_view name, std::string_view value, int depth) {
        Field& field = block.fields.emplace_back(Field{std::string(name), {}, {}, &path_});
        if (value == "{")
            read_fields(field, depth + 1);
        else if (value.empty() || is_mark(value))
            fail("lacks a value");
        else
            field.value = unquote(value);
    }

    /// Empty at the end.
    std::string_view next() {
        const auto skip_to = [this](size_t place) { at_ = std::min(place, text_.size()); };
        for (skip_to(text_.find_first_not_of(kGaps, at_)); text_.substr(at_, 1) == "#";)
            skip_to(text_.find_first_not_of(kGaps, text_.find('\n', at_)));
        const size_t start = at_;
        if (start == text_.size())
            return {};
        if (text_[start] == '"' || text_[start] == '\'') {
            const size_t end = text_.find(text_[start], start + 1);
            if (end == text_.npos)
                fail("has an open quotation mark");
            skip_to(end + 1);
        } else {
            skip_to(std::max(start + 1, text_.find_first_of(" \t\n\v\f,;{}<>[]:#", start)));
        }
        const std::string_view token = text_.substr(start, at_ - start);
        return token == "<" ? "{" : token == ">" ? "}" : token;
    }

    [[noreturn]] void fail(const std::string& fault) const {
        throw Error(Error::Kind::Settings, path_, " ", fault, " in line ",
                    1 + std::count(text_.begin(), text_.begin() + at_, '\n'),
                    ". Correct it, or copy it again.");
    }

    std::string_view text_;
    const std::string& path_;
    size_t at_ = 0;
};

} // namespace

Field Field::read(const std::string& path) {
    const std::string text = read_text_file(path, "side file", kMaxSize);
    Field root{{}, {}, {}, &path};
    Parser(text, path).read_fields(root, 0);
    return root;
}

std::vector<const Field*> Field::all(std::string_view wanted) const {
    std::vector<const Field*> found;
    for (const Field& field : fields) {
        if (same_name(field.name, wanted))
            found.push_back(&field);
    }
    return found;
}

const Field* Field::first(std::string_view wanted) const {
    const auto found = all(wanted);
    return found.empty() ? nullptr : found[0];
}

std::string Field::text(std::string_view wanted) const {
    const Field* field = first(wanted);
    return field ? field->value : "";
}

std::vector<float> Field::numbers(std::string_view wanted) const {
    std::vector<float> values;
    for (const Field* field : all(wanted)) {
        std::string_view digits = field->value;
        if (!digits.empty() && digits.back() == 'f')
            digits.remove_suffix(1);
        for (const float number : parse_numbers(digits, concat(wanted, " in ", *path)))
            values.push_back(number);
    }
    return values;
}

float Field::number(std::string_view wanted) const {
    const auto values = numbers(wanted);
    return values.empty() ? 0 : values[0];
}

bool Field::flag(std::string_view wanted) const {
    const std::string word = lower_case(text(wanted));
    return word == "true" || word == "t" || word == "1";
}

} // namespace npu::prototxt
