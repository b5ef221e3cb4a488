// Precompiled.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "pch/library.h"
