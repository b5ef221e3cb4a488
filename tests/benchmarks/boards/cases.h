#pragma once

#include <functional>
#include <string>

namespace npu::bench {

/// Whether the command line asks for the case of this title.
bool is_wanted(const std::string& title);
/// False if the command line asks for gst-npu's figures alone.
bool wants_baselines();

/// Does the work once to build its tables, and once more between two marks. Prints its names.
void count(const std::string& title, const char* contender, const std::function<void()>& work);

void count_preprocessing();
/// Decoding, tracking, drawing and JSON.
void count_results();

} // namespace npu::bench
