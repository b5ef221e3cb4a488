#pragma once

#include "appliance/serve/gate.h"
#include "appliance/serve/live_feed.h"

namespace npu::appliance {

/// Answers the requests to the service's HTTP port. Any thread may call it.
class Site : public http::Handler {
public:
    Site(Access access, std::shared_ptr<LoginLimit> logins)
        : access_(std::move(access)), logins_(std::move(logins)) {}

    void show(CameraViews cameras);
    void look_after() { feed_.look_after(); }

    std::optional<http::Response> screen(const http::Request& request) override;
    http::Response answer(const http::Request& request) override;

private:
    http::Response route(const http::Request& request);
    http::Response route_for(CameraView& camera, const std::string& rest,
                             const http::Request& request, const CameraViews& cameras);

    const Access access_;
    const std::shared_ptr<LoginLimit> logins_;
    LiveFeed feed_;
    std::mutex mutex_;
    CameraViews cameras_;
};

} // namespace npu::appliance
