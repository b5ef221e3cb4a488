#include "publish/broker.h"

#include "base/file.h"
#include "base/parse.h"
#include "base/text.h"
#include "formats/key_file.h"

namespace npu {

namespace {

constexpr Choice<bool> kUsesTls[] = {{"mqtt", false}, {"mqtts", true}};

Broker parse_url(std::string_view url) {
    if (url.find_first_of("@?") != url.npos)
        throw Error(Error::Kind::Settings,
                    "broker has a login or options in it. Others can read a ",
                    "launch line, so put username and password in the credentials file.");
    Broker broker;
    std::string_view rest = trim(url);
    if (const size_t end = rest.find("://"); end != rest.npos) {
        broker.uses_tls = parse_choice(rest.substr(0, end), kUsesTls, "The scheme of broker");
        rest.remove_prefix(end + 3);
    }
    if (!rest.empty() && rest.back() == '/')
        rest.remove_suffix(1);

    const bool is_ipv6 = starts_with(rest, "[") && rest.find(']') != rest.npos;
    const size_t colon = rest.find(':', is_ipv6 ? rest.find(']') : 0);
    const std::string_view host = rest.substr(0, colon);
    broker.host = is_ipv6 ? host.substr(1, host.size() - 2) : host;
    if (broker.host.empty() || rest.find_first_of("/ ") != rest.npos)
        throw Error(Error::Kind::Settings, "broker is \"", url, "\". Write it as mqtt://HOST:PORT ",
                    "or mqtts://HOST:PORT, and set topic on its own.");
    broker.port = broker.uses_tls ? 8883 : 1883;
    if (colon != rest.npos)
        broker.port = parse_int(rest.substr(colon + 1), 1, 65535, "The port of broker");
    return broker;
}

void read_credentials(const std::string& path, Broker& broker) {
    std::vector<KeySection> sections = KeySection::read_all(path, {"credentials file", "#;"});
    if (sections.size() != 1 || !same_name(sections[0].name(), "mqtt"))
        throw Error(Error::Kind::Settings, path, " must have one section, named [mqtt].");
    KeySection& section = sections[0];

    const auto take_text = [&](const char* key) {
        return section.take(key).value_or(KeySection::Value()).text;
    };
    const auto take_pem_file = [&](const char* key) -> std::string {
        const auto value = section.take(key);
        if (!value)
            return {};
        if (!broker.uses_tls)
            throw Error(Error::Kind::Settings, value->origin,
                        " is for TLS. Begin broker with mqtts://, or remove the key.");
        const bool is_absolute = g_path_is_absolute(value->text.c_str());
        std::string file = (is_absolute ? "" : folder_of(path) + "/") + value->text;
        if (MappedFile(file, key).bytes().find("-----BEGIN ") == std::string_view::npos)
            throw Error(Error::Kind::Settings, value->origin, " names ", file,
                        ", which is not in PEM format. Convert it with openssl.");
        return file;
    };
    broker.username = take_text("username");
    broker.password = take_text("password");
    broker.ca_file = take_pem_file("ca-file");
    broker.cert_file = take_pem_file("cert-file");
    broker.key_file = take_pem_file("key-file");
    section.expect_no_more_keys();

    if (broker.username.empty() && !broker.password.empty())
        throw Error(Error::Kind::Settings, section.origin(), " has a password. Add its username.");
    if (broker.cert_file.empty() != broker.key_file.empty())
        throw Error(Error::Kind::Settings, section.origin(),
                    " needs both cert-file and key-file, or neither.");
}

} // namespace

Broker Broker::from(const std::string& url, const std::string& credentials_path) {
    Broker broker = parse_url(url);
    if (!credentials_path.empty())
        read_credentials(credentials_path, broker);
    return broker;
}

} // namespace npu
