#include "appliance/serve/gate.h"
#include "appliance/storage/history.h"
#include "support/checks.h"

namespace npu::appliance {
namespace {

using namespace std::chrono_literals;
using Verdict = LoginLimit::Verdict;
using testing::HasSubstr;

bool right() {
    return true;
}

bool wrong() {
    return false;
}

TEST(Logins, PeerThatGuessesIsShutOutForAMinute) {
    LoginLimit limit;
    const auto now = LoginLimit::Clock::now();
    for (int count = 0; count < LoginLimit::kMaxFailures; ++count)
        EXPECT_EQ(limit.attempt("a", wrong, now), Verdict::Wrong);
    EXPECT_EQ(limit.attempt("a", right, now + 59s), Verdict::TooMany);
    EXPECT_EQ(limit.attempt("b", right, now + 59s), Verdict::Right);
    EXPECT_EQ(limit.attempt("a", right, now + 61s), Verdict::Right);
}

TEST(Logins, ManyAddressesGainFewGuesses) {
    LoginLimit limit;
    int guesses = 0;
    for (int peer = 0; peer < 1000; ++peer)
        guesses += limit.attempt(concat(peer), wrong) == Verdict::Wrong;
    EXPECT_LT(guesses, 300);
}

TEST(Addresses, OnlyLoopbackGoesWithoutAPassword) {
    const auto access_for = [](const char* text) {
        return Access::from({KeySection::Value{text, "listen"}});
    };
    for (const char* text : {"8080", "LocalHost:8080", "127.0.0.1 : 8080"})
        EXPECT_EQ(access_for(text).http->text(), "127.0.0.1:8080");
    EXPECT_EQ(access_for("[::1]:80").http->text(), "[::1]:80");
    for (const char* text : {"0.0.0.0:80", "[::]:80", "192.0.2.1:80"})
        EXPECT_THAT(test::error_of([&] { access_for(text); }), HasSubstr("password-file")) << text;
    for (const char* text : {":80", "::1:80", "127.example.org:80", "65536", "http://[::1]:80/"})
        EXPECT_THAT(test::error_of([&] { access_for(text); }), HasSubstr("Write a port")) << text;
}

TEST(Hours, AreKeptForAMonth) {
    History history;
    const auto add = [&](const char* zone, uint64_t hour, Event::Kind kind) {
        Event event{kind, zone};
        event.id = hour * 3'600'000'000 + history.events.size();
        history.add(event, "door");
    };
    add("gone", 100, Event::Kind::Enter);
    for (const auto kind : {Event::Kind::Enter, Event::Kind::Loiter, Event::Kind::Leave})
        add("yard", 101, kind);
    add("yard", 100 + History::kHoursKept, Event::Kind::Enter);
    EXPECT_EQ(history.zones.size(), 1);
    EXPECT_EQ(history.zones["yard"], (History::Hours{{101, {1, 1}}, {844, {1, 0}}}));
}

} // namespace
} // namespace npu::appliance
