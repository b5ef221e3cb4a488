#include <cstdlib>

#include <fcntl.h>
#include <microhttpd.h>
#include <netdb.h>
#include <unistd.h>

#include "npu/error.h"
#include "serve/http_server.h"

namespace npu::http {

namespace {

constexpr unsigned kMaxConnections = 64;
/// A browser opens up to six, and those behind one proxy look like one.
constexpr unsigned kMaxConnectionsOfOnePeer = 32;
constexpr unsigned kIdleSeconds = 15;
/// musl's own is too small for GStreamer's parser, and glibc's too large for 32-bit addresses.
constexpr size_t kStackBytes = 1 << 20;

std::string peer_of(MHD_Connection* connection) {
    const sockaddr* address =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    char text[NI_MAXHOST] = "";
    getnameinfo(address, address->sa_family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6),
                text, sizeof text, nullptr, 0, NI_NUMERICHOST);
    return text;
}

auto reader_of(MHD_Connection* connection, MHD_ValueKind kind) {
    return [=](const char* name) -> std::string {
        const char* value = MHD_lookup_connection_value(connection, kind, name);
        return value ? value : "";
    };
}

MHD_Result send(MHD_Connection* connection, Response response) {
    const Handle<MHD_Response, MHD_destroy_response> reply(
        response.file
            ? MHD_create_response_from_fd_at_offset64(
                  response.file->size, fcntl(fileno(response.file->file.get()), F_DUPFD_CLOEXEC, 0),
                  response.file->offset)
            : MHD_create_response_from_buffer(response.body.size(), response.body.data(),
                                              MHD_RESPMEM_MUST_COPY));
    if (!reply)
        return MHD_NO;
    MHD_add_response_header(reply.get(), "Content-Type", response.type.c_str());
    for (const auto& [name, value] : response.headers)
        MHD_add_response_header(reply.get(), name.c_str(), value.c_str());
    return MHD_queue_response(connection, response.status, reply.get());
}

/// Called for a request's head, for each piece of its body, and once more at its end.
MHD_Result on_request(void* data, MHD_Connection* connection, const char* path, const char* method,
                      const char*, const char* piece, size_t* piece_size, void** state) try {
    Handler& handler = *static_cast<Handler*>(data);
    auto* request = static_cast<Request*>(*state);
    if (!request) {
        *state = request =
            new Request{method, path, peer_of(connection), reader_of(connection, MHD_HEADER_KIND),
                        reader_of(connection, MHD_GET_ARGUMENT_KIND)};
        if (auto refused = handler.screen(*request))
            return send(connection, std::move(*refused));
        if (std::strtoull(request->header("Content-Length").c_str(), nullptr, 10) > kMaxBodyBytes)
            return send(connection,
                        refusal(413, concat("Send at most ", kMaxBodyBytes >> 10, " KiB.")));
        return MHD_YES;
    }
    if (*piece_size == 0)
        return send(connection, handler.answer(*request));
    request->body.append(piece, *piece_size);
    *piece_size = 0;
    return request->body.size() <= kMaxBodyBytes ? MHD_YES : MHD_NO;
} catch (const std::exception&) {
    return MHD_NO;
}

void on_end(void*, MHD_Connection*, void** state, MHD_RequestTerminationCode) {
    delete static_cast<Request*>(*state);
    *state = nullptr;
}

class MicroServer : public Server {
public:
    MicroServer(Settings given, Handler& handler) : settings_(std::move(given)) {
        const bool uses_tls = !settings_.certificate.empty();
        if (uses_tls && MHD_is_feature_supported(MHD_FEATURE_TLS) != MHD_YES) {
            close(settings_.socket);
            throw Error(Error::Kind::Settings, "This libmicrohttpd is built without TLS. Remove ",
                        "tls-certificate, and put a proxy or a VPN in front.");
        }
        MHD_OptionItem options[] = {
            {MHD_OPTION_LISTEN_SOCKET, settings_.socket, nullptr},
            {MHD_OPTION_CONNECTION_LIMIT, kMaxConnections, nullptr},
            {MHD_OPTION_PER_IP_CONNECTION_LIMIT, kMaxConnectionsOfOnePeer, nullptr},
            {MHD_OPTION_CONNECTION_TIMEOUT, kIdleSeconds, nullptr},
            {MHD_OPTION_THREAD_STACK_SIZE, kStackBytes, nullptr},
            {uses_tls ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0,
             settings_.certificate.data()},
            {MHD_OPTION_HTTPS_MEM_KEY, 0, settings_.key.data()},
            {MHD_OPTION_HTTPS_PRIORITIES, 0, priorities_.data()},
            {MHD_OPTION_END, 0, nullptr}};
        daemon_.reset(
            MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD |
                                 MHD_USE_ITC | (uses_tls ? MHD_USE_TLS : MHD_NO_FLAG),
                             0, nullptr, nullptr, on_request, &handler, MHD_OPTION_NOTIFY_COMPLETED,
                             on_end, nullptr, MHD_OPTION_ARRAY, options, MHD_OPTION_END));
        if (daemon_)
            return;
        close(settings_.socket);
        if (uses_tls)
            throw Error(Error::Kind::Settings, "tls-certificate and tls-key cannot be used. They ",
                        "must be PEM files that belong together, with no passphrase.");
        throw Error(Error::Kind::Runtime, "The HTTP server cannot start.");
    }

private:
    Settings settings_;
    std::string priorities_ = "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1";
    Handle<MHD_Daemon, MHD_stop_daemon> daemon_;
};

} // namespace

} // namespace npu::http

npu::http::Server* npu_serve_http(const npu::http::Server::Settings& settings,
                                  npu::http::Handler& handler) {
    return new npu::http::MicroServer(settings, handler);
}
