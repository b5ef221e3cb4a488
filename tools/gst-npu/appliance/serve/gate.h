#pragma once

#include <chrono>
#include <map>
#include <mutex>

#include "appliance/config/access.h"
#include "serve/http_server.h"

namespace npu::appliance {

/// Slows down the guessing of a password. Any thread may call it.
class LoginLimit {
public:
    using Clock = std::chrono::steady_clock;

    static constexpr int kMaxFailures = 10;
    static constexpr std::chrono::seconds kMemory{60};

    enum class Verdict { Right, Wrong, TooMany };

    /// `check` says whether the login is right. It is not asked for a peer that has failed too
    /// often, until that has been quiet for a while.
    Verdict attempt(const std::string& peer, const std::function<bool()>& check,
                    Clock::time_point now = Clock::now());

private:
    struct Failures {
        int count = 0;
        Clock::time_point last;
    };

    std::mutex mutex_;
    std::map<std::string, Failures> failures_;
};

/// The refusal of a request that `access` does not let in.
std::optional<http::Response> refusal_of(const http::Request& request, const Access& access,
                                         LoginLimit& logins);

} // namespace npu::appliance
