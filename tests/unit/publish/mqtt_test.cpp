#include <gmock/gmock.h>

#include "publish/broker.h"
#include "publish/outbox.h"
#include "support/checks.h"
#include "support/scratch_file.h"

namespace npu::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<uint64_t> numbers_in(Outbox& outbox) {
    std::vector<uint64_t> numbers;
    while (const auto message = outbox.take_oldest())
        numbers.push_back(message->number);
    return numbers;
}

TEST(Outbox, DropsTheOldestAndEventsLast) {
    Outbox outbox(4);
    for (uint64_t number = 0; number < 10; ++number)
        outbox.put({number, number == 1 || number == 8, "text"});
    EXPECT_THAT(numbers_in(outbox), ElementsAre(1, 7, 8, 9));
    for (const uint64_t number : {10, 11, 13, 14, 12})
        outbox.put({number, true, "text"});
    EXPECT_THAT(numbers_in(outbox), ElementsAre(11, 12, 13, 14));
    EXPECT_EQ(outbox.dropped(), 7);
}

TEST(Outbox, IsBoundedInBytesToo) {
    Outbox outbox(100);
    for (const uint64_t number : {0, 1, 2})
        outbox.put({number, false, std::string(Outbox::kMaxBytes / 2, 'x')});
    outbox.put({3, true, std::string(Outbox::kMaxBytes + 1, 'x')});
    EXPECT_THAT(numbers_in(outbox), ElementsAre(1, 2));
    EXPECT_EQ(outbox.dropped(), 2);
}

TEST(Broker, ReadsAddresses) {
    for (const auto& [url, expected] : {std::pair{"hub", "hub 1883 0"},
                                        {" hub:1 ", "hub 1 0"},
                                        {"MQTTS://hub/", "hub 8883 1"},
                                        {"mqtt://[::1]", "::1 1883 0"},
                                        {"mqtts://[::1]:7", "::1 7 1"}}) {
        const Broker broker = Broker::from(url, "");
        EXPECT_EQ(concat(broker.host, ' ', broker.port, ' ', broker.uses_tls), expected);
    }
}

TEST(Broker, ReadsAPasswordAsItIs) {
    const ScratchFile file("\xEF\xBB\xBF[MQTT]\r\nUsername = cam\r\npassword=\" a #;\\n\"\r\n");
    const Broker broker = Broker::from("hub", file.path());
    EXPECT_EQ(broker.username, "cam");
    EXPECT_EQ(broker.password, " a #;\\n");
}

TEST(Broker, ErrorsNameTheCauseAndNoPassword) {
    const TemporaryFolder folder;
    folder.write("a.pem", "-----BEGIN CERTIFICATE-----");
    folder.write("a.der", "0");
    const std::tuple<const char*, const char*, const char*> cases[] = {
        {"mqtt://cam:secret@hub", "[mqtt]", "in the credentials file"},
        {"http://hub", "[mqtt]", "Use one of mqtt, mqtts"},
        {"mqtt://", "[mqtt]", "mqtt://HOST:PORT"},
        {"mqtt://hub/cameras", "[mqtt]", "set topic"},
        {"hub:65536", "[mqtt]", "The port of broker"},
        {"hub", "cam:secret", "Line 1 of"},
        {"hub", "[login]\npassword=secret", "named [mqtt]"},
        {"hub", "[mqtt]\npassword=secret", "Add its username"},
        {"hub", "[mqtt]\nusername=a\npassword=secret # new", "Line 3 of"},
        {"hub", "[mqtt]\nusername=a\npassword=\"secret\"\t; new", "seems to end in a comment"},
        {"hub", "[mqtt]\npass=secret", "has the key pass"},
        {"hub", "[mqtt]\nca-file=a.pem", "Begin broker with mqtts://"},
        {"mqtts://hub", "[mqtt]\nca-file=b.pem", "b.pem: No such file"},
        {"mqtts://hub", "[mqtt]\nca-file=a.der", "not in PEM format"},
        {"mqtts://hub", "[mqtt]\ncert-file=a.pem", "both cert-file and key-file"},
    };
    for (const auto& [url, text, expected] : cases) {
        const std::string error = error_of(
            [&, url = url, text = text] { Broker::from(url, folder.write("login", text)); });
        EXPECT_THAT(error, AllOf(HasSubstr(expected), testing::Not(HasSubstr("secret"))));
    }
}

} // namespace
} // namespace npu::test
