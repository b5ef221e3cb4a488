#pragma once

#include "formats/key_file.h"

namespace npu::appliance {

struct Address {
    /// PORT, which means the loopback interface, or HOST:PORT.
    static Address from(const KeySection::Value& value);

    bool is_loopback() const;
    /// Such as "[::1]:8080".
    std::string text() const;

    std::string host; ///< Numeric.
    int port = 0;     ///< Zero for any free one.
};

/// Where the service listens, and whom it lets in. Its mistakes are errors of the kind Settings.
struct Access {
    static constexpr const char* kUser = "admin";

    /// What users typed, from a config or from options.
    struct Typed {
        using Value = std::optional<KeySection::Value>;

        Value listen{};
        Value rtsp{};
        Value password_file{};
        Value certificate_file{};
        Value key_file{};
        Value host_names{};
    };

    /// Reads the files.
    static Access from(const Typed& typed);

    bool operator==(const Access& other) const;

    std::optional<Address> http;
    std::optional<Address> rtsp;
    std::string password; ///< Empty lets everyone in.
    std::string certificate;
    std::string key;
    std::vector<std::string> host_names; ///< In lower case.
};

bool is_ip_address(const std::string& host);

} // namespace npu::appliance
