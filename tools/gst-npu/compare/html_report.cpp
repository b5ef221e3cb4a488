#include "compare/html_report.h"

#include <algorithm>
#include <cmath>

#include "cli/output.h"
#include "media/annotated_files.h"

namespace npu::cli {

namespace {

constexpr size_t kMostPictures = 8;
constexpr int kPictureSide = 720;

constexpr char kHead[] = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>gst-npu compare</title>
<style>
body { font: 15px/1.45 sans-serif; color: #1d2430; max-width: 1100px; margin: 2em auto;
       padding: 0 1em; overflow-wrap: anywhere }
h2 { margin-top: 1.8em; font-size: 1.2em }
a { color: inherit }
small, .note { color: #5b6675 }
.summary { border-left: 5px solid; padding: .2em 1em; background: #f4f6f9 }
.summary p { color: #1d2430; margin: .4em 0 }
.good { color: #1f6fb2; fill: #1f6fb2 } .dip { color: #a86a00; fill: #e09b12 }
.drop { color: #c22d2d; fill: #c22d2d }
table { border-collapse: collapse; width: 100%; font-size: 13px }
th, td { padding: .25em .6em; border-bottom: 1px solid #dfe3e9; text-align: right;
         white-space: nowrap }
th:first-child, td:first-child { text-align: left; white-space: normal }
svg text { font-size: 11px; fill: #5b6675 }
.rule { stroke: #dfe3e9; fill: none } .limit { stroke: #c22d2d; stroke-dasharray: 5 4 }
.dots { stroke: currentColor; stroke-width: 3; stroke-linecap: round; opacity: .55 }
figure { display: inline-block; vertical-align: top; margin: 0 10px 14px 0; font-size: 12px }
.layer { width: 170px } .layer:target { outline: 2px solid }
.picture { width: 48% } .picture img { max-width: 100%; max-height: 520px }
</style></head><body>
)";

std::string escaped(std::string_view text) {
    return GlibString(g_markup_escape_text(printable(text).c_str(), -1)).get();
}

/// A bar for each layer, as high as its cosine has nines.
std::string overview_of(const Findings& findings) {
    constexpr double kLeft = 60;
    constexpr double kWidth = 1030;
    constexpr double kBottom = 210;
    constexpr double kPerNine = 40;
    constexpr int kNines = 5;
    const auto height = [&](double cosine) {
        return kPerNine * std::clamp<double>(-std::log10(1 - cosine), 0.05, kNines);
    };
    const auto rule = [&](const char* style, double cosine) {
        return concat("<path class='", style, "' d='M", kLeft, " ", kBottom - height(cosine), "h",
                      kWidth, "'/>");
    };

    std::string svg = "<svg viewBox='0 0 1100 220' role='img' aria-label='Cosine by layer'>";
    for (int nines = 1; nines <= kNines; ++nines) {
        const double cosine = 1 - std::pow(10, -nines);
        svg += concat(rule("rule", cosine), "<text x='0' y='", kBottom - height(cosine) + 4, "'>",
                      fixed(cosine, nines), "</text>");
    }
    const double step = std::min(40.0, kWidth / findings.layers.size());
    for (size_t index = 0; index < findings.layers.size(); ++index) {
        const JudgedLayer& layer = findings.layers[index];
        const double cosine = layer.similarity.cosine();
        svg += concat("<a href='#layer", index, "'><rect class='", name_of(layer.verdict), "' x='",
                      kLeft + index * step, "' y='", kBottom - height(cosine), "' width='",
                      step * 0.8, "' height='", height(cosine), "'><title>", escaped(layer.a.name),
                      ": ", fixed(cosine, 5), "</title></rect></a>\n");
    }
    return svg + rule("limit", findings.threshold) + "</svg>\n";
}

std::string table_of(const std::vector<JudgedLayer>& layers) {
    const auto spread = [](const Similarity::Spread& s) {
        return concat(brief(s.mean), " ± ", brief(s.deviation));
    };
    std::string html = "<table><tr><th>Tensor<th>Shape<th>Cosine<th>Max. error<th>Rel. distance"
                       "<th>Mean ± deviation, A<th>B<th>Verdict</tr>\n";
    for (size_t index = 0; index < layers.size(); ++index) {
        const JudgedLayer& layer = layers[index];
        const Similarity& similarity = layer.similarity;
        html += concat("<tr><td><a href='#layer", index, "'>", escaped(layer.a.name), "</a>");
        if (layer.b.name != layer.a.name)
            html += concat(" <small>", escaped(layer.b.name), "</small>");
        html += concat("<td>", to_string(layer.a.shape), "<td>", fixed(similarity.cosine(), 5),
                       "<td>", brief(similarity.max_error()), "<td>",
                       fixed(similarity.relative_distance(), 3), "<td>", spread(similarity.of_a()),
                       "<td>", spread(similarity.of_b()), "<td class='", name_of(layer.verdict),
                       "'>", name_of(layer.verdict), " ", layer.hidden_fault(), "</tr>\n");
    }
    return html + "</table>\n";
}

/// B's values against A's, on one scale.
std::string chart_of(const JudgedLayer& layer, size_t index) {
    constexpr double kSide = 160;
    constexpr double kMargin = 5;
    double least = layer.samples.empty() ? 0 : layer.samples[0].first;
    double most = least;
    for (const auto& [a, b] : layer.samples) {
        least = std::min<double>({least, a, b});
        most = std::max<double>({most, a, b});
    }
    const auto along = [&](float value) {
        return std::lround(kMargin + (most > least ? (value - least) / (most - least) : 0) * kSide);
    };
    std::string dots;
    for (const auto& [a, b] : layer.samples)
        dots += concat("M", along(a), " ", 170 - along(b), "h.1");

    return concat(
        "<figure id='layer", index, "' class='layer ", name_of(layer.verdict),
        "'><svg width='170' height='170'><path class='rule' d='M1 1H169V169H1ZM1 169L169 ",
        "1'/><path class='dots' d='", dots, "'/></svg><figcaption>", escaped(layer.a.name),
        "<br><small>", fixed(layer.least_cosine, 4), "; ", brief(least), " to ", brief(most),
        "</small></figcaption></figure>\n");
}

std::string figure_of(const std::string& jpeg, const std::string& caption) {
    const GlibString text(
        g_base64_encode(reinterpret_cast<const guchar*>(jpeg.data()), jpeg.size()));
    return concat("<figure class='picture'><img alt='' src='data:image/jpeg;base64,", text.get(),
                  "'><figcaption>", escaped(caption), "</figcaption></figure>\n");
}

} // namespace

void HtmlReport::offer(const Frame& frame, const Results& a, const Results& b) {
    const Agreement agreement = Agreement::between(a, b);
    const auto place = std::find_if(pairs_.begin(), pairs_.end(), [&](const Pair& pair) {
        return pair.agreement.discord() < agreement.discord();
    });
    if (place == pairs_.end() && pairs_.size() == kMostPictures)
        return;
    const auto jpeg = [&](const Results& results) {
        return encode_picture(annotated(frame, results, overlay_), Encoding::Jpeg, kPictureSide);
    };
    pairs_.insert(place, {frame.name(), agreement, jpeg(a), jpeg(b)});
    pairs_.resize(std::min(pairs_.size(), kMostPictures));
}

std::string HtmlReport::render(const Findings& findings) const {
    std::string html = concat(kHead, "<h1>gst-npu compare</h1>\n<p><b>A</b> ", escaped(findings.a),
                              "<br><b>B</b> ", escaped(findings.b), "</p>\n<div class='summary ",
                              findings.passed() ? "good" : "drop", "'>");
    for (const std::string& line : findings.conclusions())
        html += concat("<p>", escaped(line), "</p>\n");
    html += concat("</div>\n<h2>Cosine similarity</h2><p class='note'>A bar for each tensor, from ",
                   "the input to the outputs. The dashed line is the threshold.</p>\n",
                   overview_of(findings));

    if (!pairs_.empty())
        html += "<h2>Pictures</h2><p class='note'>Those on which A and B differ most.</p>\n";
    for (const Pair& pair : pairs_)
        html += concat("<div>", figure_of(pair.jpeg_a, "A on " + pair.name),
                       figure_of(pair.jpeg_b, "B on " + pair.name), "</div>\n");

    html += "<h2>Tensors</h2>\n" + table_of(findings.layers);
    html += "<h2>B against A</h2><p class='note'>Samples of each tensor on its worst picture, with "
            "the cosine there and the range of both axes. A flat end is clipping, a wrong slope is "
            "a wrong scale, and a cloud is lost information.</p>\n";
    for (size_t index = 0; index < findings.layers.size(); ++index)
        html += chart_of(findings.layers[index], index);
    return html + "</body></html>\n";
}

} // namespace npu::cli
