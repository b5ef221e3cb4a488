// gst-npu diagnose looks for the settings that make a detector find objects.

#include <algorithm>

#include "cli/command.h"
#include "cli/json.h"
#include "cli/model_options.h"
#include "diagnose/trials.h"
#include "inspect/modelinfo_text.h"
#include "media/picture_reader.h"

namespace npu::cli {

namespace {

constexpr size_t kRowsShown = 8;

std::string text_of(const Values& values) {
    std::vector<std::string> texts;
    for (const auto& [key, value] : values)
        texts.push_back(concat(key, "=", value));
    return join(texts, " ");
}

/// The values that other contenders have in place of the suggested ones.
Values rivals_of(const Attempt& suggested, const Diagnosis& diagnosis) {
    Values rivals;
    for (const Attempt& trial : diagnosis.trials) {
        if (!trial.is_contender)
            break;
        const Values fresh =
            values_unlike(values_unlike(trial.values(), suggested.values()), rivals);
        rivals.insert(rivals.end(), fresh.begin(), fresh.end());
    }
    return rivals;
}

/// What must be stated to get a trial's settings.
std::string modelinfo_lines(const Attempt& trial, const Diagnosis& diagnosis) {
    const Description& model = *trial.reading.model;
    const Attempt* present = diagnosis.present();
    std::string lines;
    const auto add = [&](const std::string& heading, const Values& values) {
        lines += heading;
        for (const auto& [key, value] : values)
            lines += concat(key, "=", value, "\n");
    };
    if (!present || present->reading.model != trial.reading.model)
        add("[modelinfo]\n", values_of(model));

    const std::string& name = model.signature.input.name;
    const bool is_section_name = can_name_section(name) && name == printable(name);
    if (values_of(trial.pixels) != values_of(model.pixels))
        add(is_section_name ? "[" + name + "]\n" : "[input]\ndir=input\n", values_of(trial.pixels));
    return lines;
}

Json json_of(const Values& values) {
    Json json = Json::object();
    for (const auto& [key, value] : values)
        json[key] = value;
    return json;
}

void print_as_json(const Diagnosis& diagnosis, const std::string& model) {
    const Attempt* present = diagnosis.present();
    const Attempt* suggested = diagnosis.suggested();
    Json json = {
        {"version", 1},
        {"model", model},
        {"pictures", diagnosis.pictures},
        {"present", present ? json_of(present->values()) : Json()},
        {"problem", or_null(present ? present->evidence.problem : diagnosis.why_no_present)},
        {"suggested", suggested ? json_of(suggested->values()) : Json()},
        {"modelinfo", or_null(suggested ? modelinfo_lines(*suggested, diagnosis) : "")},
        {"unsettled", Json::object()}};
    for (const auto& [key, value] : suggested ? rivals_of(*suggested, diagnosis) : Values())
        json["unsettled"][key].push_back(value);
    for (const Attempt& trial : diagnosis.trials) {
        const Evidence& evidence = trial.evidence;
        json["trials"].push_back({{"settings", json_of(trial.values())},
                                  {"merit", json_number(evidence.merit)},
                                  {"contender", trial.is_contender},
                                  {"objects", evidence.objects},
                                  {"steady", evidence.steady},
                                  {"best_score", json_number(evidence.best_score)},
                                  {"problem", or_null(evidence.problem)}});
    }
    print_json(json);
}

void print_ranking(const Diagnosis& diagnosis) {
    const Attempt* present = diagnosis.present();
    if (present)
        print_line("Present: ", text_of(present->values()));
    const std::string& problem = present ? present->evidence.problem : diagnosis.why_no_present;
    if (!problem.empty())
        print_line("The present settings fail. ", problem);
    print_raw("\n");

    Table table({">Rank", ">Merit", ">Objects", ">Steady", ">Best score", "Changes"});
    size_t rank = 0;
    for (const Attempt& trial : diagnosis.trials) {
        const Evidence& evidence = trial.evidence;
        const bool is_notable =
            ++rank <= kRowsShown && evidence.objects > 0 && evidence.problem.empty();
        if (!is_notable && !trial.is_present)
            continue;
        const Values changes =
            values_unlike(trial.values(), present ? present->values() : Values());
        table.add(rank, fixed(evidence.merit, 2) + (trial.is_contender ? "*" : " "),
                  evidence.objects, evidence.steady, fixed(evidence.best_score, 3),
                  trial.is_present ? "none" : text_of(changes));
    }
    table.print();
    if (diagnosis.suggested())
        print_line(
            "* Within chance of the best. Among these, present and usual settings go first.");
    print_raw("\n");
}

void print_advice(const Diagnosis& diagnosis, const ModelPlan& plan) {
    const Attempt* suggested = diagnosis.suggested();
    if (!suggested) {
        print_line("No setting gives confident objects. If the picture shows the model's classes ",
                   "plainly, look for the damage with gst-npu compare.");
        return;
    }
    const Description& model = *suggested->reading.model;
    const Values unusual =
        values_unlike(values_of(suggested->reading.defaults), suggested->values());
    if (suggested->is_present) {
        print_line("The present settings do as well as any.");
    } else {
        print_line("Put this in ",
                   plan.side_file.empty() ? plan.file.path + ".modelinfo" : plan.side_file,
                   plan.side_file.empty() ? ":" : ", in place of the same keys and of ranges:");
        print_raw("\n" + modelinfo_lines(*suggested, diagnosis) + "\n");
    }
    if (model.signature.takes_raw_pixels &&
        suggested->pixels.color_order != model.pixels.color_order)
        print_line("The colour order is compiled into this model, so set color-order on ",
                   "npupreprocess, or convert the model again.");
    if (const Values rivals = rivals_of(*suggested, diagnosis); !rivals.empty())
        print_line("Not ruled out: ", text_of(rivals),
                   ". Give more pictures, or use gst-npu eval.");
    if (!unusual.empty())
        print_line("Most ", model.settings.text(kFamily.name), " models take ", text_of(unusual),
                   ".");
}

class Diagnose : public Command {
public:
    void declare(Options& options) override {
        options.json(json_);
        options.number("score-threshold", "The least score of an object", 0.01F, 1, threshold_);
        declare_model_options(options, settings_);
    }

    Exit run(const Operands& operands) override {
        reserve_stdout();
        const auto pictures = list_inputs({operands.begin() + 1, operands.end()});
        settings_.model = operands[0];
        const ModelPlan plan = plan_model(settings_);
        const Diagnosis diagnosis = try_suspects(plan, pictures, threshold_);
        warn_of(diagnosis.trials[0].reading.model->warnings);

        if (json_) {
            print_as_json(diagnosis, plan.file.path);
        } else {
            print_ranking(diagnosis);
            print_advice(diagnosis, plan);
        }
        return diagnosis.suggested() ? Exit::Success : Exit::CheckFailed;
    }

private:
    bool json_ = false;
    float threshold_ = DecodeOptions().score_threshold;
    StageSettings settings_;
};

const Listed<Diagnose> kListed({"diagnose", "MODEL PICTURE...",
                                "Find the settings that make a detector see objects", R"(
Tries colour orders, means and scales, ways to resize, and every family that
fits the outputs. Settings gain merit for objects that score high and are
"steady": found again in a closer view of the picture.

Choose pictures that plainly show the model's classes. One settles the scale and
the family; the colour order can take a folder of them. The exit status is 1 if
no setting gives confident objects.

Example:
  gst-npu diagnose yolox_nano.onnx dog.jpg
)"});

} // namespace

} // namespace npu::cli
