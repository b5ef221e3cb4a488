#include "decoders/yolo/table_heads.h"

#include "decoders/yolo/extras.h"

namespace npu::yolo {

namespace {

constexpr int kUnusual = Reading::kUnusual;
constexpr int kCocoClasses = 80;
/// With a score for each class, shorter lists are more likely the steps of a text.
constexpr int kFewestQueries = 100;

enum class Part { Batch, Box, Objectness, Scores, Score, Class };
using Parts = std::vector<Part>;

struct BoxForm {
    const char* columns;
    BoxCoding coding;
    std::array<int, 4> order;
    int oddness;

    bool has_y_first() const { return order[0] == 1; }
};

constexpr BoxForm kBoxForms[] = {
    {"x1,y1,x2,y2", BoxCoding::Corners, {0, 1, 2, 3}, 0},
    {"cx,cy,w,h", BoxCoding::CentreSize, {0, 1, 2, 3}, 0},
    {"x1,y1,w,h", BoxCoding::CornerSize, {0, 1, 2, 3}, 1},
    {"y1,x1,y2,x2", BoxCoding::Corners, {1, 0, 3, 2}, 2},
    {"cy,cx,h,w", BoxCoding::CentreSize, {1, 0, 3, 2}, 2},
    {"x1,x2,y1,y2", BoxCoding::Corners, {0, 2, 1, 3}, 3},
};

const Parts kPlain{Part::Box, Part::Scores};
const Parts kWithObjectness{Part::Box, Part::Objectness, Part::Scores};
const Parts kNumbered{Part::Box, Part::Score, Part::Class};
const Parts kNas{Part::Batch, Part::Box, Part::Score, Part::Class};
const Parts kYolov7{Part::Batch, Part::Box, Part::Class, Part::Score};
const Parts kWithTwoFactors{Part::Box, Part::Objectness, Part::Score, Part::Class};

bool has(const Parts& parts, Part part) {
    return std::count(parts.begin(), parts.end(), part) > 0;
}

/// The usual orders, and with `any` each of their permutations.
std::vector<Parts> orders(bool any) {
    if (!any)
        return {kPlain, kWithObjectness, kNumbered};
    std::vector<Parts> all{kWithTwoFactors};
    for (Parts parts : {kPlain, kWithObjectness, kNumbered, kNas}) {
        do
            all.push_back(parts);
        while (std::next_permutation(parts.begin(), parts.end()));
    }
    return all;
}

class TableReader {
public:
    TableReader(const HeadQuery& query, const Table& table)
        : query_(query), hints_(query.hints), table_(table) {}

    std::optional<Reading> read(const Parts& parts, const BoxForm& form,
                                const ExtrasGuess& guess) const {
        auto head = lay_out(parts, form, guess);
        if (!head || !apply(guess, hints_, table_.prototypes, *head))
            return std::nullopt;
        const bool has_unused =
            head->extras == Extras::None && head->grids[0].extras.channels > guess.channels;
        if (has_unused && (parts[0] != Part::Box || parts.back() != Part::Scores))
            return std::nullopt;

        Reading reading{std::move(*head)};
        reading.natural_family = family_of(parts);
        reading.is_familys_own =
            !hints_.family || is_written_by(*hints_.family, parts, form, guess);
        int rank = rank_of(parts, form, reading.head);
        // Whatever its number of rows, a stated family's layout needs no proof.
        if (hints_.family && reading.is_familys_own && table_.parts.size() == 1 &&
            (!reading.head.numbers_classes || !is_yolox(*hints_.family)))
            rank = std::min(rank, kUnusual / 2);
        reading.rank = rank + guess.rank + (has_unused ? 3 : 0);
        return reading;
    }

private:
    bool is_list() const { return table_.rows == Rows::List; }

    std::optional<Head> lay_out(const Parts& parts, const BoxForm& form,
                                const ExtrasGuess& guess) const {
        Head head;
        head.coding = form.coding;
        head.box_order = form.order;
        head.numbers_classes = has(parts, Part::Class);
        const int room = table_.width() - 3 - static_cast<int>(parts.size());
        head.class_count = head.numbers_classes ? hints_.class_count.value_or(0)
                                                : classes_in(room + 1, guess, hints_);
        if (head.numbers_classes ? room != guess.channels : head.class_count == 0)
            return std::nullopt;

        Grid& grid = head.grids.emplace_back();
        grid.columns = table_.count;
        std::vector<const char*> words;
        int first = 0;
        for (const Part part : parts) {
            const int width = part == Part::Box ? 4 : part == Part::Scores ? head.class_count : 1;
            const auto field = table_.columns(first, width);
            if (!field)
                return std::nullopt;
            words.push_back(place(part, *field, form, grid));
            first += width;
        }
        if (first < table_.width()) {
            const auto rest = table_.columns(first, table_.width() - first);
            if (!rest)
                return std::nullopt;
            grid.extras = *rest;
        }
        head.columns = join(words, ",");
        head.rows = table_.rows;
        head.count_output = table_.count_output;
        if (head.numbers_classes || is_list())
            head.row_axes = table_.row_axes;
        return head;
    }

    /// Returns its word in the setting `columns`.
    static const char* place(Part part, const Field& field, const BoxForm& form, Grid& grid) {
        switch (part) {
        case Part::Batch:
            grid.batch = field;
            return "batch";
        case Part::Box:
            grid.box = field;
            return form.columns;
        case Part::Objectness:
            grid.objectness = field;
            return "objectness";
        case Part::Score:
            (grid.objectness ? grid.class_score : grid.objectness) = field;
            return "score";
        case Part::Scores:
        case Part::Class:
            break;
        }
        grid.classes = field;
        return part == Part::Class ? "class" : "scores";
    }

    /// Those that exporters are known to write come first.
    int rank_of(const Parts& parts, const BoxForm& form, const Head& head) const {
        const bool has_centres = form.coding == BoxCoding::CentreSize;
        const bool is_split = table_.parts.size() > 1;
        // TensorFlow puts y first, and nothing in a list of boxes tells.
        const bool may_be_tensorflow = is_list() && is_split && query_.model.has_channels_last;
        const int oddness = may_be_tensorflow && form.has_y_first() ? 0 : form.oddness;
        const auto objectness = std::find(parts.begin(), parts.end(), Part::Objectness);
        const bool has_late_objectness =
            std::find(parts.begin(), objectness, Part::Scores) != objectness &&
            objectness != parts.end();
        const int unusual = kUnusual + 2 * oddness + (has_late_objectness ? 1 : 0) +
                            (head.numbers_classes ? 0 : 1) + (is_list() && has_centres ? 1 : 0);
        if (oddness > 0)
            return unusual;

        if (head.numbers_classes)
            return rank_with_class_numbers(parts, has_centres, head).value_or(unusual);
        // Each row of a list of one class is a box and its score.
        if (is_list() && parts == kPlain && table_.width() == 5 && !has_centres)
            return 3;
        if (is_list())
            return parts == kPlain && table_.count == 300 && has_centres ? 3 : unusual;
        if (table_.rows == Rows::Many)
            return unusual;
        const bool is_likely_count =
            head.class_count == query_.likely_class_count().value_or(kCocoClasses);
        if (parts == kWithObjectness && has_centres && !is_split)
            return table_.anchors == 3 ? 0 : table_.has_rows_first ? 2 : 4;
        if (parts == kPlain && has_centres)
            return table_.anchors == 1 && (!table_.has_rows_first || is_likely_count) ? 0 : 3;
        return parts == kPlain && is_split ? 1 : unusual;
    }

    std::optional<int> rank_with_class_numbers(const Parts& parts, bool has_centres,
                                               const Head& head) const {
        const bool has_its_form = has_centres == (head.extras == Extras::Angle);
        if (!is_list())
            return parts == kNumbered && has_its_form ? std::optional(4) : std::nullopt;
        if (table_.parts.size() > 1)
            return (table_.parts.size() == parts.size() || parts == kNumbered) && has_its_form
                       ? std::optional(1)
                       : std::nullopt;
        if (parts == kNumbered)
            return has_its_form ? 0 : 2;
        if (has_centres)
            return std::nullopt;
        if (parts == kYolov7 || parts == kNas || parts == kWithTwoFactors)
            return parts == kYolov7 ? 0 : parts == kNas ? 1 : 2;
        return std::nullopt;
    }

    Family family_of(const Parts& parts) const {
        if (parts == kYolov7)
            return Family::Yolov7;
        if (is_list())
            return Family::Yolov10;
        if (!has(parts, Part::Objectness) || has(parts, Part::Class))
            return table_.anchors == 3 ? Family::Yolov5 : Family::Yolov8;
        return table_.anchors == 1 ? Family::YoloxDecoded : Family::Yolov5;
    }

    bool is_written_by(Family family, const Parts& parts, const BoxForm& form,
                       const ExtrasGuess& guess) const {
        const bool has_centres = form.coding == BoxCoding::CentreSize;
        const bool is_selected = parts == kNumbered && has_centres == (guess.kind == Extras::Angle);
        if (form.oddness > 0)
            return false;
        // Any family's decoded boxes may be put apart from its scores, or beside a class's number.
        // The values tell that, but not that this family takes other pixels.
        if (is_yolox(family) && (table_.parts.size() > 1 || (is_list() && has(parts, Part::Class))))
            return true;
        switch (family) {
        case Family::Yolov7:
            if (table_.width() == 7 && is_list())
                return parts == kYolov7 && !has_centres;
            [[fallthrough]];
        case Family::Yolov5:
        case Family::Yolov6:
        case Family::YoloxDecoded:
            return parts == kWithObjectness && has_centres && table_.has_rows_first &&
                   table_.count > 1;
        case Family::Yolov8:
        case Family::Yolo26:
            if (table_.rows == Rows::OfCells && table_.anchors == 1)
                return parts == kPlain && (has_centres || table_.parts.size() > 1);
            [[fallthrough]];
        case Family::Yolov10:
            return is_selected && table_.has_rows_first;
        case Family::RtDetr:
            return (parts == kPlain || parts == kNumbered) && has_centres && is_list();
        default:
            return false;
        }
    }

    const HeadQuery& query_;
    const Hints& hints_;
    const Table& table_;
};

} // namespace

Readings table_readings(const HeadQuery& query, const Table& table) {
    // As a classifier gives. A list of just one row looks the same.
    const Dims& shape = query.model.outputs[table.parts[0].output].shape;
    const bool is_vector = table.count == 1 && table.parts.size() == 1;
    const auto& family = query.hints.family;
    if (is_vector && query.hints.columns.empty() &&
        (!family || (shape.size() == 2 && family != Family::Yolov7)))
        return {};

    const TableReader reader(query, table);
    Readings readings;
    for (const ExtrasGuess& guess : guess_extras(query.hints, table.prototypes, true)) {
        // Guesses multiply, so only the first is tried with every order and form.
        const bool tries_all = guess.rank == 0;
        for (const Parts& parts : orders(tries_all)) {
            if (table.rows == Rows::List && table.count < kFewestQueries && !family &&
                has(parts, Part::Scores) && table.width() > 5)
                continue;
            for (const BoxForm& form : kBoxForms) {
                if (!tries_all && form.oddness > 0)
                    continue;
                if (auto reading = reader.read(parts, form, guess))
                    readings.push_back(std::move(*reading));
            }
        }
    }
    return readings;
}

/// A region layer has already multiplied each class by the objectness.
Readings darknet_readings(const HeadQuery& query) {
    const std::vector<Table> tables = separate_tables(query.model);
    if (tables.empty() || (tables.size() == 1 && tables[0].count <= tables[0].width()))
        return {};
    Reading reading;
    Head& head = reading.head;
    reading.natural_family = Family::Darknet;
    head.class_count = tables[0].width() - 5;
    head.normalized_boxes = true;
    head.rows = Rows::Many;
    for (const Table& table : tables) {
        if (head.class_count < 1 || table.width() != tables[0].width() || table.count < 2)
            return {};
        Grid& grid = head.grids.emplace_back();
        grid.columns = table.count;
        grid.box = table.parts[0].slice(0, 4);
        grid.classes = table.parts[0].from(5);
    }
    if (query.hints.class_count.value_or(head.class_count) != head.class_count)
        return {};
    return {reading};
}

} // namespace npu::yolo
