#include "appliance/serve/gate.h"

#include <algorithm>

#include "appliance/common/log.h"
#include "base/text.h"

namespace npu::appliance {

namespace {

/// Beyond these, all other peers count as one, so that a flood of addresses gains nothing.
constexpr size_t kMaxPeers = 256;

/// A name of an attacker's that resolves to this machine would make their page ours. A bare address
/// cannot be used so.
bool is_own_host(std::string_view header, const Access& access) {
    const bool has_brackets = starts_with(header, "[");
    std::string host = lower_case(has_brackets ? header.substr(1, header.find(']') - 1)
                                               : header.substr(0, header.find(':')));
    if (!host.empty() && host.back() == '.')
        host.pop_back();
    const std::string machine = lower_case(g_get_host_name());
    return is_ip_address(host) || host == "localhost" || host == machine ||
           host == machine + ".local" ||
           std::count(access.host_names.begin(), access.host_names.end(), host) > 0;
}

bool is_from_another_site(const http::Request& request) {
    if (const std::string site = request.header("Sec-Fetch-Site"); !site.empty())
        return site != "same-origin";
    const std::string origin = lower_case(request.header("Origin"));
    const std::string host = lower_case(request.header("Host"));
    return !origin.empty() && origin != "http://" + host && origin != "https://" + host;
}

/// Comparing these takes a time that says nothing about the password.
std::string digest_of(std::string_view text) {
    return GlibString(g_compute_checksum_for_string(G_CHECKSUM_SHA256, text.data(), text.size()))
        .get();
}

bool has_login(const std::string& authorization, const Access& access) {
    const auto parts = words(authorization, " ");
    const std::string login = concat(Access::kUser, ':', access.password);
    const GlibString expected(
        g_base64_encode(reinterpret_cast<const guchar*>(login.data()), login.size()));
    return parts.size() == 2 && lower_case(parts[0]) == "basic" &&
           digest_of(parts[1]) == digest_of(expected.get());
}

} // namespace

LoginLimit::Verdict LoginLimit::attempt(const std::string& peer, const std::function<bool()>& check,
                                        Clock::time_point now) {
    const std::lock_guard lock(mutex_);
    for (auto entry = failures_.begin(); entry != failures_.end();)
        entry = now - entry->second.last > kMemory ? failures_.erase(entry) : std::next(entry);
    const std::string key = failures_.size() < kMaxPeers || failures_.count(peer) ? peer : "";
    if (const auto known = failures_.find(key);
        known != failures_.end() && known->second.count >= kMaxFailures)
        return Verdict::TooMany;
    if (check())
        return Verdict::Right;
    Failures& failures = failures_[key];
    failures.last = now;
    if (++failures.count == kMaxFailures)
        log(Priority::Warning, concat(peer, " has given ", kMaxFailures, " wrong passwords, and ",
                                      "is shut out for ", kMemory.count(), " s."));
    return Verdict::Wrong;
}

std::optional<http::Response> refusal_of(const http::Request& request, const Access& access,
                                         LoginLimit& logins) {
    if (!is_own_host(request.header("Host"), access))
        return http::refusal(421, "The service does not know itself by this name. Use its "
                                  "address, or add the name to host-names under [gst-npu].");
    if (request.method != "GET" && request.method != "HEAD" && is_from_another_site(request))
        return http::refusal(403, "Another site may not change anything here.");
    if (access.password.empty())
        return std::nullopt;

    using Verdict = LoginLimit::Verdict;
    const std::string authorization = request.header("Authorization");
    // A browser asks once without a login, to learn that it needs one.
    const Verdict verdict =
        authorization.empty()
            ? Verdict::Wrong
            : logins.attempt(request.peer, [&] { return has_login(authorization, access); });
    if (verdict == Verdict::Right)
        return std::nullopt;
    if (verdict == Verdict::TooMany) {
        auto response = http::refusal(429, "Too many wrong passwords. Wait for a minute.");
        response.headers.emplace_back("Retry-After", concat(LoginLimit::kMemory.count()));
        return response;
    }
    auto response =
        http::refusal(401, concat("Log in as ", Access::kUser, ", with the service's password."));
    response.headers.emplace_back("WWW-Authenticate", R"(Basic realm="gst-npu", charset="UTF-8")");
    return response;
}

} // namespace npu::appliance
