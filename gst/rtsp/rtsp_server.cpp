#include "rtsp/rtsp_server.h"

#include <atomic>
#include <thread>

#include <gst/rtsp-server/rtsp-server.h>

#include "base/handles.h"
#include "npu/error.h"

namespace npu::rtsp {

namespace {

using gst::MiniRef;
using gst::Ref;

template <typename T>
using Object = Handle<T, g_object_unref>;

constexpr guint kMaxClients = 16;
constexpr guint kMaxBodyBytes = 16 << 10;
constexpr guint64 kMaxQueuedBytes = 2 << 20;
/// A client that plays nothing for two of these is closed, and frees its place.
constexpr guint kSweepSeconds = 15;
constexpr const char* kRole = "viewer";
constexpr const char* kSettingsKey = "npu-settings";
constexpr const char* kIdleKey = "npu-idle";

template <typename T>
void keep_with(void* object, const char* key, T value) {
    g_object_set_data_full(G_OBJECT(object), key, new T(std::move(value)),
                           [](gpointer owned) { delete static_cast<T*>(owned); });
}

template <typename T>
T& kept_with(void* object, const char* key) {
    return *static_cast<T*>(g_object_get_data(G_OBJECT(object), key));
}

guint count_of(GList* objects) {
    const guint count = g_list_length(objects);
    g_list_free_full(objects, g_object_unref);
    return count;
}

GstRTSPAuthClass* stock_auth() {
    return static_cast<GstRTSPAuthClass*>(g_type_class_peek(GST_TYPE_RTSP_AUTH));
}

gboolean authenticate(GstRTSPAuth* auth, GstRTSPContext* context) {
    const auto& settings = kept_with<Server::Settings>(auth, kSettingsKey);
    const auto check = [&] { return stock_auth()->authenticate(auth, context) && context->token; };
    const bool offers_login =
        gst_rtsp_message_get_header(context->request, GST_RTSP_HDR_AUTHORIZATION, nullptr, 0) ==
        GST_RTSP_OK;
    // A web page can speak RTSP inside HTTP, and there its Host goes unchecked.
    if (settings.password.empty() && gst_rtsp_connection_is_tunneled(context->conn))
        return FALSE;
    if (settings.password.empty() || !offers_login)
        return check();
    return settings.try_login(gst_rtsp_connection_get_ip(context->conn), check);
}

gboolean check_right(GstRTSPAuth* auth, GstRTSPContext* context, const gchar* right) {
    if (g_str_equal(right, GST_RTSP_AUTH_CHECK_CONNECT) &&
        count_of(gst_rtsp_server_client_filter(context->server, nullptr, nullptr)) >= kMaxClients)
        return FALSE;
    return stock_auth()->check(auth, context, right);
}

/// The stock one, with limits on logins and on connections.
Object<GstRTSPAuth> make_auth(const Server::Settings& settings) {
    static const GType type = g_type_register_static_simple(
        GST_TYPE_RTSP_AUTH, "NpuRtspAuth", sizeof(GstRTSPAuthClass),
        [](gpointer klass, gpointer) {
            static_cast<GstRTSPAuthClass*>(klass)->authenticate = authenticate;
            static_cast<GstRTSPAuthClass*>(klass)->check = check_right;
        },
        sizeof(GstRTSPAuth), nullptr, GTypeFlags());
    Object<GstRTSPAuth> auth(GST_RTSP_AUTH(g_object_new(type, nullptr)));
    keep_with(auth.get(), kSettingsKey, settings);

    const MiniRef<GstRTSPToken> token(
        gst_rtsp_token_new(GST_RTSP_TOKEN_MEDIA_FACTORY_ROLE, G_TYPE_STRING, kRole, nullptr));
    if (settings.password.empty()) {
        gst_rtsp_auth_set_default_token(auth.get(), token.get());
    } else {
        gst_rtsp_auth_set_realm(auth.get(), "gst-npu");
        gst_rtsp_auth_set_supported_methods(auth.get(), GST_RTSP_AUTH_DIGEST);
        gst_rtsp_auth_add_digest(auth.get(), settings.user.c_str(), settings.password.c_str(),
                                 token.get());
    }
    if (settings.certificate.empty())
        return auth;
    GlibError error;
    const Object<GTlsCertificate> certificate(g_tls_certificate_new_from_pem(
        concat(settings.certificate, '\n', settings.key).c_str(), -1, error.out()));
    if (!certificate)
        throw Error(Error::Kind::Settings,
                    "RTSP cannot use tls-certificate and tls-key: ", error->message,
                    ". They must be PEM files, and glib-networking is needed.");
    gst_rtsp_auth_set_tls_certificate(auth.get(), certificate.get());
    return auth;
}

GstRTSPFilterResult close_if_idle(GstRTSPServer*, GstRTSPClient* client, gpointer) {
    const bool is_idle = count_of(gst_rtsp_client_session_filter(client, nullptr, nullptr)) == 0;
    const bool was_idle = g_object_get_data(G_OBJECT(client), kIdleKey);
    g_object_set_data(G_OBJECT(client), kIdleKey, GINT_TO_POINTER(is_idle));
    return is_idle && was_idle ? GST_RTSP_FILTER_REMOVE : GST_RTSP_FILTER_KEEP;
}

gboolean sweep(gpointer server) {
    const Object<GstRTSPSessionPool> sessions(
        gst_rtsp_server_get_session_pool(GST_RTSP_SERVER(server)));
    gst_rtsp_session_pool_cleanup(sessions.get());
    gst_rtsp_server_client_filter(GST_RTSP_SERVER(server), close_if_idle, nullptr);
    return G_SOURCE_CONTINUE;
}

/// The appsrc of a stream's pipeline, which exists only while it has clients.
class Inlet {
public:
    Inlet() { g_weak_ref_init(&source_, nullptr); }
    Inlet(const Inlet&) = delete;
    Inlet& operator=(const Inlet&) = delete;
    ~Inlet() { g_weak_ref_clear(&source_); }

    void take_from(GstRTSPMedia* media) {
        const Ref<GstElement> bin(gst_rtsp_media_get_element(media));
        g_weak_ref_set(&source_,
                       Ref<GstElement>(gst_bin_get_by_name(GST_BIN(bin.get()), "video")).get());
    }

    /// Null unless it plays, for it stamps frames by its clock.
    Ref<GstElement> source() {
        Ref<GstElement> source(static_cast<GstElement*>(g_weak_ref_get(&source_)));
        return source && GST_STATE(source.get()) == GST_STATE_PLAYING ? std::move(source) : nullptr;
    }

private:
    GWeakRef source_{};
};

class SharedStream : public Stream {
public:
    SharedStream(GstRTSPServer* server, std::string path)
        : mounts_(gst_rtsp_server_get_mount_points(server)), path_(std::move(path)) {
        GstRTSPMediaFactory* factory = gst_rtsp_media_factory_new();
        gst_rtsp_media_factory_set_launch(
            factory, "( appsrc name=video is-live=true format=time do-timestamp=true "
                     "! rtph264pay name=pay0 pt=96 config-interval=-1 )");
        gst_rtsp_media_factory_set_shared(factory, TRUE);
        // UDP would open ports on every address, and go around TLS.
        gst_rtsp_media_factory_set_protocols(factory, GST_RTSP_LOWER_TRANS_TCP);
        gst_rtsp_media_factory_add_role(factory, kRole, GST_RTSP_PERM_MEDIA_FACTORY_ACCESS,
                                        G_TYPE_BOOLEAN, TRUE, GST_RTSP_PERM_MEDIA_FACTORY_CONSTRUCT,
                                        G_TYPE_BOOLEAN, TRUE, nullptr);
        keep_with(factory, "npu-inlet", inlet_);
        const auto on_media = +[](GstRTSPMediaFactory*, GstRTSPMedia* media, Inlet* inlet) {
            inlet->take_from(media);
        };
        g_signal_connect(factory, "media-configure", G_CALLBACK(on_media), inlet_.get());
        gst_rtsp_mount_points_add_factory(mounts_.get(), path_.c_str(), factory);
    }

    ~SharedStream() override { gst_rtsp_mount_points_remove_factory(mounts_.get(), path_.c_str()); }

    bool is_watched() const override { return inlet_->source() != nullptr; }

    void send(GstSample* encoded) override {
        const Ref<GstElement> source = inlet_->source();
        guint64 queued = 0;
        if (source)
            g_object_get(source.get(), "current-level-bytes", &queued, nullptr);
        GstBuffer* given = gst_sample_get_buffer(encoded);
        needs_key_ = !source || queued > kMaxQueuedBytes ||
                     (needs_key_ && GST_BUFFER_FLAG_IS_SET(given, GST_BUFFER_FLAG_DELTA_UNIT));
        if (needs_key_)
            return;
        // The camera's times start again with each connection, and the clients' must not.
        const MiniRef<GstBuffer> frame(gst_buffer_copy(given));
        frame->pts = frame->dts = GST_CLOCK_TIME_NONE;
        const MiniRef<GstSample> sample(
            gst_sample_new(frame.get(), gst_sample_get_caps(encoded), nullptr, nullptr));
        GstFlowReturn ignored = GST_FLOW_OK;
        g_signal_emit_by_name(source.get(), "push-sample", sample.get(), &ignored);
    }

private:
    const Object<GstRTSPMountPoints> mounts_;
    const std::string path_;
    const std::shared_ptr<Inlet> inlet_ = std::make_shared<Inlet>();
    std::atomic<bool> needs_key_{true};
};

void destroy_source(GSource* source) {
    g_source_destroy(source);
    g_source_unref(source);
}

class StockServer : public Server {
public:
    explicit StockServer(const Settings& settings) {
        GstRTSPServer* server = server_.get();
        gst_rtsp_server_set_address(server, settings.host.c_str());
        gst_rtsp_server_set_service(server, std::to_string(settings.port).c_str());
        gst_rtsp_server_set_auth(server, make_auth(settings).get());
        gst_rtsp_server_set_content_length_limit(server, kMaxBodyBytes);
        gst_rtsp_session_pool_set_max_sessions(
            Object<GstRTSPSessionPool>(gst_rtsp_server_get_session_pool(server)).get(),
            2 * kMaxClients);
        // A client that asks for an absent camera holds its thread for 20 s.
        gst_rtsp_thread_pool_set_max_threads(
            Object<GstRTSPThreadPool>(gst_rtsp_server_get_thread_pool(server)).get(), kMaxClients);

        GlibError error;
        listener_.reset(gst_rtsp_server_create_source(server, nullptr, error.out()));
        if (!listener_)
            throw Error(Error::Kind::Runtime, "Cannot serve RTSP on ", settings.host, ", port ",
                        settings.port, ": ", error ? error->message : "it is refused",
                        ". Choose another address or port.");
        g_source_attach(listener_.get(), context_.get());
        g_source_set_callback(sweeper_.get(), sweep, server, nullptr);
        g_source_attach(sweeper_.get(), context_.get());
        thread_ = std::thread([this] {
            while (!must_stop_)
                g_main_context_iteration(context_.get(), TRUE);
        });
    }

    ~StockServer() override {
        must_stop_ = true;
        g_main_context_wakeup(context_.get());
        thread_.join();
        gst_rtsp_server_client_filter(
            server_.get(),
            [](GstRTSPServer*, GstRTSPClient*, gpointer) { return GST_RTSP_FILTER_REMOVE; },
            nullptr);
    }

    int port() const override { return gst_rtsp_server_get_bound_port(server_.get()); }

    std::unique_ptr<Stream> add(const std::string& path) override {
        return std::make_unique<SharedStream>(server_.get(), path);
    }

private:
    const Handle<GMainContext, g_main_context_unref> context_{g_main_context_new()};
    const Object<GstRTSPServer> server_{gst_rtsp_server_new()};
    Handle<GSource, destroy_source> listener_;
    const Handle<GSource, destroy_source> sweeper_{g_timeout_source_new_seconds(kSweepSeconds)};
    std::atomic<bool> must_stop_{false};
    std::thread thread_;
};

} // namespace

} // namespace npu::rtsp

npu::rtsp::Server* npu_serve_rtsp(const npu::rtsp::Server::Settings& settings) {
    for (const char* name : {"appsrc", "rtpbin", "rtph264pay"}) {
        if (!npu::gst::Ref<GstElementFactory>(gst_element_factory_find(name)))
            throw npu::Error(npu::Error::Kind::Settings, "rtsp needs the element ", name,
                             ". Install GStreamer's base and good plugins.");
    }
    return new npu::rtsp::StockServer(settings);
}
