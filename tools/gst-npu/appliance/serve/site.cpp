#include "appliance/serve/site.h"

#include "appliance/common/log.h"
#include "appliance/serve/clip_files.h"
#include "appliance/serve/metrics.h"
#include "appliance/serve/page_files.h"
#include "appliance/serve/reports.h"
#include "appliance/serve/zone_desk.h"
#include "base/text.h"
#include "npu/concat.h"

namespace npu::appliance {

namespace {

using http::Response;

constexpr const char* kJson = "application/json";

/// No other site may frame or embed it, nothing is loaded from one, and no picture is cached.
Response guarded(Response response) {
    response.headers.insert(
        response.headers.end(),
        {{"Content-Security-Policy",
          "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
         {"Cross-Origin-Resource-Policy", "same-origin"},
         {"X-Content-Type-Options", "nosniff"},
         {"Cache-Control", "no-store"}});
    return response;
}

Response not_found() {
    return http::refusal(404, "There is nothing at this path.");
}

bool take_prefix(std::string& text, const std::string& prefix) {
    const bool has_it = starts_with(text, prefix);
    if (has_it)
        text.erase(0, prefix.size());
    return has_it;
}

} // namespace

void Site::show(CameraViews cameras) {
    const std::lock_guard lock(mutex_);
    cameras_ = std::move(cameras);
}

std::optional<Response> Site::screen(const http::Request& request) {
    auto refusal = refusal_of(request, access_, *logins_);
    const bool is_known =
        request.method == "GET" || request.method == "HEAD" ||
        (request.method == "PUT" && g_str_has_suffix(request.path.c_str(), "/zones"));
    if (!refusal && !is_known) {
        refusal = http::refusal(405, "Only zones can be changed, with PUT.");
        refusal->headers.emplace_back("Allow", "GET, HEAD");
    }
    return refusal ? std::optional(guarded(std::move(*refusal))) : std::nullopt;
}

Response Site::answer(const http::Request& request) {
    try {
        return guarded(route(request));
    } catch (const std::exception& error) {
        return guarded(http::refusal(500, redacted(error.what())));
    }
}

Response Site::route(const http::Request& request) {
    std::unique_lock lock(mutex_);
    const CameraViews cameras = cameras_;
    lock.unlock();

    const std::string& path = request.path;
    if (path == "/api/live") {
        const uint64_t after = g_ascii_strtoull(request.parameter("after").c_str(), nullptr, 10);
        return {200, "application/octet-stream", feed_.pictures_after(after, cameras)};
    }
    if (path == "/metrics")
        return {200, "text/plain; version=0.0.4; charset=utf-8", metrics_of(cameras)};
    if (path == "/api/pipelines")
        return {200, kJson, pipelines_json(cameras)};
    if (path == "/api/events")
        return {200, kJson, events_json(cameras)};
    if (path == "/api/counts")
        return {200, kJson, counts_json(cameras)};
    if (path == "/api/counts.csv")
        return {200, "text/csv; charset=utf-8", counts_csv(cameras)};
    for (const PageFile& file : page_files()) {
        if (path == file.path)
            return {200, file.type, std::string(file.bytes)};
    }
    // A name may have slashes, and so begin with another camera's.
    for (const auto& camera : cameras) {
        if (std::string rest = path;
            take_prefix(rest, concat("/api/pipelines/", camera->name(), '/')) &&
            (rest.find('/') == rest.npos || starts_with(rest, "files/")))
            return route_for(*camera, rest, request, cameras);
    }
    return not_found();
}

Response Site::route_for(CameraView& camera, const std::string& rest, const http::Request& request,
                         const CameraViews& cameras) {
    if (rest == "zones")
        return request.method == "PUT" ? save_zones_of(camera, request.body, cameras)
                                       : read_zones_of(camera);
    if (rest == "snapshot.jpg") {
        std::string picture = camera.facts().is_camera_online ? feed_.snapshot_of(camera) : "";
        return picture.empty() ? http::refusal(503, "The camera gives no video.")
                               : Response{200, "image/jpeg", std::move(picture)};
    }
    if (std::string name = rest; take_prefix(name, "files/"))
        return clip_file(camera.facts().clip_folders, name, request.header("Range"));
    return not_found();
}

} // namespace npu::appliance
