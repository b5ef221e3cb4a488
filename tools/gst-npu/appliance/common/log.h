#pragma once

#include <string>
#include <string_view>

namespace npu::appliance {

/// The numbers are syslog's.
enum class Priority { Error = 3, Warning = 4, Info = 6, Debug = 7 };

/// One printable line, without the logins and the parameters' values of any URIs in it.
std::string redacted(std::string_view text);
bool has_secret(std::string_view text);
/// If a setting is a URI with spaces in its parameters, lets redacted() find where those end.
void keep_out_of_log(const std::string& value);

/// A redacted line on standard error, with its priority if that is the journal.
void log(Priority priority, std::string_view text);

/// Redacts GLib's warnings too, and GST_DEBUG's output unless that goes to a file.
void redact_library_logs();

} // namespace npu::appliance
