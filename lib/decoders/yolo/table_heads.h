#pragma once

#include "decoders/yolo/tables.h"

namespace npu::yolo {

/// Each order of columns in which the table could hold decoded boxes.
Readings table_readings(const HeadQuery& query, const Table& table);

/// The tables of Darknet's region layers.
Readings darknet_readings(const HeadQuery& query);

} // namespace npu::yolo
