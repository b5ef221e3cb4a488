#pragma once

#include <list>

#include "appliance/serve/restream.h"
#include "appliance/serve/site.h"

namespace npu::appliance {

/// The service's HTTP and RTSP ports, as far as its config asks for them.
class Servers {
public:
    /// Throws if this build lacks a server that `access` needs.
    static void expect_support(const Access& access);

    explicit Servers(Access access);

    const Access& access() const { return access_; }
    /// Empty if there is no page.
    const std::string& page_url() const { return page_url_; }

    void show(const CameraViews& cameras);
    /// To be called several times a second.
    void look_after();

private:
    void start_http();
    void start_rtsp();
    std::string url_of(const char* scheme, Address address, int port) const;

    const Access access_;
    const std::shared_ptr<LoginLimit> logins_ = std::make_shared<LoginLimit>();
    std::string page_url_;
    std::optional<Site> site_;
    std::unique_ptr<http::Server> http_;
    std::unique_ptr<rtsp::Server> rtsp_;
    std::list<Restream> restreams_;
};

} // namespace npu::appliance
