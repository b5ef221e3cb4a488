#pragma once

#include <cstdint>
#include <cstdio>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/handle.h"

namespace npu::http {

inline constexpr size_t kMaxBodyBytes = 256 << 10;

struct Request {
    std::string method;
    std::string path; ///< Unescaped.
    std::string peer; ///< Its address, without the port.
    /// These give an empty text for what is absent.
    std::function<std::string(const char*)> header;
    std::function<std::string(const char*)> parameter;
    std::string body{};
};

struct Response {
    struct FilePart {
        Handle<FILE, std::fclose> file;
        uint64_t offset = 0;
        uint64_t size = 0;
    };

    int status = 200;
    std::string type;
    std::string body;
    std::vector<std::pair<std::string, std::string>> headers{};
    std::optional<FilePart> file{}; ///< In place of the body.
};

inline Response refusal(int status, const std::string& reason) {
    return {status, "text/plain; charset=utf-8", reason + '\n'};
}

/// Each connection calls it from a thread of its own, which may wait.
class Handler {
public:
    virtual ~Handler() = default;

    /// Before the body is read. A response ends the request.
    virtual std::optional<Response> screen(const Request& request) = 0;
    virtual Response answer(const Request& request) = 0;
};

/// Serves until it goes. It is a loadable module, so that only a service that listens pays for it.
class Server {
public:
    struct Settings {
        int socket = -1; ///< It listens already. The server closes it.
        /// In PEM, and empty for plain HTTP.
        std::string certificate;
        std::string key;
    };

    virtual ~Server() = default;
};

} // namespace npu::http

/// The one symbol that the module exports. The caller owns the result.
extern "C" __attribute__((visibility("default"))) npu::http::Server*
npu_serve_http(const npu::http::Server::Settings& settings, npu::http::Handler& handler);
