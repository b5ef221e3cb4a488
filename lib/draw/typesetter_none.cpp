#include "draw/typesetter.h"

namespace npu::draw {

bool Typesetter::available() {
    return false;
}

std::unique_ptr<Typesetter> Typesetter::create(const std::string& /*family*/) {
    return nullptr;
}

} // namespace npu::draw
