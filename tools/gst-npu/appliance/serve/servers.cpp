#include "appliance/serve/servers.h"

#include <algorithm>
#include <cerrno>

#include <netdb.h>
#include <netinet/in.h>
#include <unistd.h>

#include "appliance/common/log.h"
#include "base/shared_library.h"
#include "meta/meta.h"

namespace npu::appliance {

namespace {

template <typename Function>
Function* find_in(const std::string& module, const char* name, const char* advice) {
    try {
        return SharedLibrary(module, advice).function<Function>(name);
    } catch (const Error& error) {
        throw Error(Error::Kind::Settings, error.what());
    }
}

auto* find_http() {
    return find_in<decltype(npu_serve_http)>(
        module_path("serve/libhttp-server.so"), "npu_serve_http",
        "The page needs it. Install libmicrohttpd, and build gst-npu with -Dhttp=enabled.");
}

auto* find_rtsp() {
    return find_in<decltype(npu_serve_rtsp)>(
        gst::gst_module_path("rtsp/librtsp-server.so"), "npu_serve_rtsp",
        "rtsp needs it. Install gst-rtsp-server, and build gst-npu with -Drtsp=enabled.");
}

/// Returns the socket, and sets the port that it got. libmicrohttpd would not say why it fails.
int listen_on(const Address& address, int& port) {
    addrinfo hints{};
    hints.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV;
    hints.ai_socktype = SOCK_STREAM;
    addrinfo* found = nullptr;
    if (getaddrinfo(address.host.c_str(), concat(address.port).c_str(), &hints, &found) != 0)
        throw Error(Error::Kind::Runtime, "This system does not know ", address.text(), ".");
    const Handle<addrinfo, freeaddrinfo> owned(found);
    const int descriptor = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    const int yes = 1;
    if (descriptor < 0 || setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
        bind(descriptor, found->ai_addr, found->ai_addrlen) != 0 || listen(descriptor, 32) != 0) {
        const int failure = errno;
        close(descriptor);
        throw Error(Error::Kind::Runtime, "Cannot listen on ", address.text(), ": ",
                    g_strerror(failure), ". Choose another address or port.");
    }
    // Both families have the port in the same place.
    sockaddr_in6 bound{};
    socklen_t size = sizeof bound;
    getsockname(descriptor, reinterpret_cast<sockaddr*>(&bound), &size);
    port = ntohs(bound.sin6_port);
    return descriptor;
}

} // namespace

void Servers::expect_support(const Access& access) {
    if (access.http)
        find_http();
    if (access.rtsp)
        find_rtsp();
}

Servers::Servers(Access access) : access_(std::move(access)) {
    if (access_.http)
        start_http();
    if (access_.rtsp)
        start_rtsp();
}

std::string Servers::url_of(const char* scheme, Address address, int port) const {
    address.port = port;
    if (address.host == "0.0.0.0" || address.host == "::")
        address.host = g_get_host_name();
    return concat(scheme, access_.certificate.empty() ? "" : "s", "://", address.text(), '/');
}

void Servers::start_http() {
    auto* serve = find_http();
    site_.emplace(access_, logins_);
    int port = 0;
    http_.reset(serve({listen_on(*access_.http, port), access_.certificate, access_.key}, *site_));
    page_url_ = url_of("http", *access_.http, port);
    log(Priority::Info, "The page is at " + page_url_);
    if (!access_.http->is_loopback() && access_.certificate.empty())
        log(Priority::Warning, "The password and the video cross the network unencrypted. Unless "
                               "you trust it, set tls-certificate and tls-key.");
}

void Servers::start_rtsp() {
    const auto try_login = [logins = logins_](const std::string& peer, const auto& check) {
        return logins->attempt(peer, check) == LoginLimit::Verdict::Right;
    };
    rtsp_.reset(find_rtsp()({access_.rtsp->host, access_.rtsp->port, Access::kUser,
                             access_.password, try_login, access_.certificate, access_.key}));
}

void Servers::show(const CameraViews& cameras) {
    if (site_)
        site_->show(cameras);
    if (!rtsp_)
        return;
    restreams_.remove_if([&](const Restream& restream) {
        return std::count(cameras.begin(), cameras.end(), restream.camera()) == 0;
    });
    for (const auto& camera : cameras) {
        if (std::any_of(restreams_.begin(), restreams_.end(),
                        [&](const Restream& restream) { return restream.camera() == camera; }))
            continue;
        const GlibString name(g_uri_escape_string(camera->name().c_str(), nullptr, FALSE));
        restreams_.emplace_back(camera, rtsp_->add(concat('/', name.get())));
        log(Priority::Info, concat("The video of ", camera->name(), " is at ",
                                   url_of("rtsp", *access_.rtsp, rtsp_->port()), name.get()));
    }
}

void Servers::look_after() {
    if (site_)
        site_->look_after();
    for (Restream& restream : restreams_)
        restream.look_after();
}

} // namespace npu::appliance
