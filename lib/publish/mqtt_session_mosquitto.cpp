#include <cerrno>
#include <chrono>
#include <utility>

#include <mosquitto.h>
#include <poll.h>

#include "base/handle.h"
#include "npu/error.h"
#include "publish/mqtt_session.h"

namespace npu {

namespace {

constexpr int kAtLeastOnce = 1;
constexpr int kKeepAliveSeconds = 20;
constexpr std::chrono::seconds kLoginTime{10};
constexpr const char* kSystemCertificates = "/etc/ssl/certs";

const char* or_null(const std::string& text) {
    return text.empty() ? nullptr : text.c_str();
}

class MosquittoSession : public MqttSession {
public:
    explicit MosquittoSession(const std::string& client_id) {
        [[maybe_unused]] static const int once = mosquitto_lib_init();
        client_.reset(mosquitto_new(client_id.c_str(), true, this));
        check(client_ ? MOSQ_ERR_SUCCESS : MOSQ_ERR_ERRNO);
        mosquitto_connect_callback_set(client_.get(), [](mosquitto*, void* self, int refusal) {
            of(self).is_accepted_ = refusal == 0;
            if (refusal != 0)
                of(self).cause_ = mosquitto_connack_string(refusal);
        });
        mosquitto_publish_callback_set(client_.get(), [](mosquitto*, void* self, int id) {
            of(self).acknowledged_.push_back(id);
        });
        // Only the log says why TLS failed.
        mosquitto_log_callback_set(client_.get(),
                                   [](mosquitto*, void* self, int level, const char* text) {
                                       if (level == MOSQ_LOG_ERR && of(self).cause_.empty())
                                           of(self).cause_ = text;
                                   });
    }

    void log_in(const Broker& broker, const Message& will) {
        check(mosquitto_will_set(client_.get(), will.topic.c_str(), will.text.size(),
                                 will.text.data(), kAtLeastOnce, will.is_retained));
        check(mosquitto_username_pw_set(client_.get(), or_null(broker.username),
                                        or_null(broker.password)));
        // Without a callback, OpenSSL would ask the terminal for a key's passphrase.
        const auto no_passphrase = [](char*, int, int, void*) { return 0; };
        if (broker.uses_tls)
            check(mosquitto_tls_set(client_.get(), or_null(broker.ca_file),
                                    broker.ca_file.empty() ? kSystemCertificates : nullptr,
                                    or_null(broker.cert_file), or_null(broker.key_file),
                                    no_passphrase));
        check(
            mosquitto_connect(client_.get(), broker.host.c_str(), broker.port, kKeepAliveSeconds));

        const auto deadline = std::chrono::steady_clock::now() + kLoginTime;
        while (!is_accepted_) {
            if (std::chrono::steady_clock::now() > deadline)
                throw Error(Error::Kind::Write, "It does not answer");
            exchange(-1);
        }
    }

    int publish(const Message& message) override {
        int id = 0;
        check(mosquitto_publish(client_.get(), &id, message.topic.c_str(), message.text.size(),
                                message.text.data(), kAtLeastOnce, message.is_retained));
        return id;
    }

    std::vector<int> exchange(int wake_descriptor) override {
        const short wanted = POLLIN | (mosquitto_want_write(client_.get()) ? POLLOUT : 0);
        pollfd watched[] = {{mosquitto_socket(client_.get()), wanted, 0},
                            {wake_descriptor, POLLIN, 0}};
        poll(watched, std::size(watched), 1000);
        if (watched[0].revents & ~POLLOUT)
            check(mosquitto_loop_read(client_.get(), 1));
        // libmosquitto 2.0.11 takes a reset during the TLS handshake for a reason to try again.
        if (watched[0].revents & (POLLERR | POLLHUP))
            check(MOSQ_ERR_CONN_LOST);
        if (watched[0].revents & POLLOUT)
            check(mosquitto_loop_write(client_.get(), 1));
        check(mosquitto_loop_misc(client_.get()));
        return std::exchange(acknowledged_, {});
    }

    void disconnect() override { mosquitto_disconnect(client_.get()); }

private:
    static MosquittoSession& of(void* self) { return *static_cast<MosquittoSession*>(self); }

    void check(int status) const {
        if (status == MOSQ_ERR_SUCCESS)
            return;
        std::string_view cause = cause_;
        if (cause.empty())
            cause = status == MOSQ_ERR_ERRNO ? g_strerror(errno) : mosquitto_strerror(status);
        throw Error(Error::Kind::Write, cause.substr(0, cause.find_last_not_of('.') + 1));
    }

    bool is_accepted_ = false;
    std::string cause_; ///< Of a failure, where a callback knows better than the status.
    std::vector<int> acknowledged_;
    Handle<mosquitto, mosquitto_destroy> client_;
};

} // namespace

} // namespace npu

npu::MqttSession* npu_connect_mqtt(const npu::Broker& broker, const std::string& client_id,
                                   const npu::MqttSession::Message& will) {
    auto session = std::make_unique<npu::MosquittoSession>(client_id);
    session->log_in(broker, will);
    return session.release();
}
