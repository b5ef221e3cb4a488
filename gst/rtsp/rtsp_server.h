#pragma once

#include <functional>
#include <memory>
#include <string>

#include <gst/gst.h>

namespace npu::rtsp {

/// H.264 at one path. All its clients share it. Any thread may call it.
class Stream {
public:
    virtual ~Stream() = default;

    virtual bool is_watched() const = 0;
    /// Never waits. What the clients are too slow for is dropped.
    virtual void send(GstSample* encoded) = 0;
};

/// Serves until it goes. It is a loadable module, so that only a service that listens pays for it.
class Server {
public:
    struct Settings {
        std::string host;
        int port = 0; ///< Zero for any free one.
        std::string user;
        std::string password; ///< Empty lets everyone in.
        /// Runs the check of a peer's login unless that has failed too often, and gives its result.
        std::function<bool(const std::string& peer, const std::function<bool()>& check)> try_login;
        /// In PEM, and empty for plain RTSP.
        std::string certificate;
        std::string key;
    };

    virtual ~Server() = default;

    virtual int port() const = 0;
    /// It is served until the result goes, which must be before the server does.
    virtual std::unique_ptr<Stream> add(const std::string& path) = 0;
};

} // namespace npu::rtsp

/// The one symbol that the module exports. The caller owns the result.
extern "C" __attribute__((visibility("default"))) npu::rtsp::Server*
npu_serve_rtsp(const npu::rtsp::Server::Settings& settings);
