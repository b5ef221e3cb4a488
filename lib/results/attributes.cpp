#include "results/attributes.h"

#include <iomanip>

#include "npu/concat.h"

namespace npu {

std::string value_text(const Attribute& attribute) {
    constexpr size_t kNumbersShown = 4;
    if (const auto* text = std::get_if<std::string>(&attribute.value))
        return *text;
    if (const auto* number = std::get_if<float>(&attribute.value))
        return concat(std::setprecision(4), *number);

    const auto& numbers = std::get<std::vector<float>>(attribute.value);
    std::string text;
    for (size_t index = 0; index < std::min(numbers.size(), kNumbersShown); ++index)
        text += concat(index > 0 ? " " : "", std::setprecision(3), numbers[index]);
    return numbers.size() > kNumbersShown ? text + " ..." : text;
}

} // namespace npu
