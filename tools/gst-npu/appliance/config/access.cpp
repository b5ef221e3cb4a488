#include "appliance/config/access.h"

#include <algorithm>
#include <tuple>

#include <arpa/inet.h>

#include "appliance/config/warnings.h"
#include "base/file.h"
#include "base/parse.h"
#include "base/text.h"

namespace npu::appliance {

namespace {

constexpr int kShortestPassword = 8;
constexpr size_t kLongestPassword = 256;

std::string read_file(const KeySection::Value& value, const char* role) {
    try {
        return read_text_file(value.text, role);
    } catch (const Error& error) {
        throw Error(Error::Kind::Settings, value.origin, ": ", error.what());
    }
}

std::string read_password(const KeySection::Value& value) {
    const std::string text = read_file(value, "password file");
    const auto lines = words(text, "\n");
    if (lines.size() != 1)
        throw Error(Error::Kind::Settings, value.origin, ": ", value.text, " has ", lines.size(),
                    " lines of text. Write the password there, and nothing else.");
    std::string password(lines[0]);
    if (g_utf8_strlen(password.c_str(), -1) < kShortestPassword ||
        password.size() > kLongestPassword)
        throw Error(Error::Kind::Settings, value.origin, ": The password in ", value.text,
                    " must have ", kShortestPassword, " to ", kLongestPassword, " characters.");
    warn_if_readable_by_all(value.text);
    return password;
}

} // namespace

bool is_ip_address(const std::string& host) {
    in6_addr ignored{};
    return inet_pton(AF_INET, host.c_str(), &ignored) == 1 ||
           inet_pton(AF_INET6, host.c_str(), &ignored) == 1;
}

Address Address::from(const KeySection::Value& value) {
    const size_t colon = value.text.rfind(':');
    const bool has_host = colon != std::string::npos;
    std::string host = lower_case(has_host ? trim(value.text.substr(0, colon)) : "localhost");
    const bool has_brackets = host.size() > 2 && host.front() == '[' && host.back() == ']';
    if (has_brackets)
        host = host.substr(1, host.size() - 2);
    if (host == "localhost")
        host = "127.0.0.1";
    const auto port = to_int(trim(std::string_view(value.text).substr(has_host ? colon + 1 : 0)));
    if (!is_ip_address(host) || has_brackets != (host.find(':') != host.npos) || !port ||
        *port < 0 || *port > 65535)
        throw Error(Error::Kind::Settings, value.origin, " is \"", value.text, "\". Write a port ",
                    "such as 8080 for this machine alone, or ADDRESS:PORT such as 0.0.0.0:8080 ",
                    "or [::]:8080 for the network.");
    return {host, *port};
}

bool Address::is_loopback() const {
    return host == "::1" || starts_with(host, "127.");
}

std::string Address::text() const {
    return host.find(':') == host.npos ? concat(host, ':', port) : concat('[', host, "]:", port);
}

Access Access::from(const Typed& typed) {
    Access access;
    const auto address_in = [&](const Typed::Value& value) -> std::optional<Address> {
        if (!value)
            return std::nullopt;
        Address address = Address::from(*value);
        if (!address.is_loopback() && !typed.password_file)
            throw Error(
                Error::Kind::Settings, value->origin, " would show the cameras to the ",
                "network. Set password-file to a file with a password, or give only a port.");
        return address;
    };
    access.http = address_in(typed.listen);
    access.rtsp = address_in(typed.rtsp);
    if (access.http && access.rtsp && access.http->port != 0 &&
        access.http->text() == access.rtsp->text())
        throw Error(Error::Kind::Settings, typed.rtsp->origin,
                    " has the port of listen. Give each a port of its own.");
    if (typed.password_file)
        access.password = read_password(*typed.password_file);

    if (typed.certificate_file.has_value() != typed.key_file.has_value())
        throw Error(Error::Kind::Settings,
                    (typed.key_file ? typed.key_file : typed.certificate_file)->origin,
                    " is of no use alone. Set both tls-certificate and tls-key.");
    const auto read_pem = [](const KeySection::Value& value, const char* role) {
        std::string text = read_file(value, role);
        if (text.find("-----BEGIN ") == text.npos)
            throw Error(Error::Kind::Settings, value.origin, ": ", value.text,
                        " is not in the PEM format. Convert it.");
        return text;
    };
    if (typed.key_file) {
        access.certificate = read_pem(*typed.certificate_file, "certificate");
        access.key = read_pem(*typed.key_file, "key");
    }

    const std::string names = typed.host_names ? lower_case(typed.host_names->text) : "";
    for (const std::string_view name : words(names, ",; ")) {
        if (name.find_first_of(":/*") != name.npos)
            throw Error(Error::Kind::Settings, typed.host_names->origin, " has \"", name,
                        "\". Give whole names with no port, such as door.example.org.");
        access.host_names.emplace_back(unquote(name));
    }
    return access;
}

bool Access::operator==(const Access& other) const {
    const auto fields = [](const Access& of) {
        return std::tuple(of.http ? of.http->text() : "", of.rtsp ? of.rtsp->text() : "",
                          of.password, of.certificate, of.key, of.host_names);
    };
    return fields(*this) == fields(other);
}

} // namespace npu::appliance
