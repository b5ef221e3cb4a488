#pragma once

#include <gtest/gtest.h>

#include "draw/typesetter.h"

namespace npu::test {

/// For tests of text. Any font will do.
class NeedsAFont : public testing::Test {
protected:
    void SetUp() override {
        if (!draw::Typesetter::create("Sans"))
            GTEST_SKIP() << "No font is installed";
    }
};

} // namespace npu::test
