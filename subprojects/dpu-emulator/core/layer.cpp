#include "core/layer.h"

namespace dpu_emulator {

Map::Map(const xir::Tensor& tensor)
    : shape(tensor.get_shape()),
      fix_point(tensor.has_attr("fix_point") ? tensor.get_attr<int>("fix_point") : 0),
      data(tensor.get_data_size()) {
    channels = shape.back();
    if (shape.size() == 4) {
        height = shape[1];
        width = shape[2];
    }
}

Window::Window(const Site& site) {
    using Numbers = std::vector<int>;
    const auto kernel = site.op.get_attr<Numbers>("kernel");
    const auto stride = site.op.get_attr<Numbers>("stride");
    const auto dilation = site.attribute("dilation", Numbers{1, 1});
    const auto pad = site.attribute("pad", Numbers{0, 0, 0, 0});
    width = kernel.at(0);
    height = kernel.at(1);
    stride_x = stride.at(0);
    stride_y = stride.at(1);
    dilation_x = dilation.at(0);
    dilation_y = dilation.at(1);
    pad_left = pad.at(0);
    pad_top = pad.at(2);
}

} // namespace dpu_emulator
