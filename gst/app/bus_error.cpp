#include "app/bus_error.h"

#include "app/elements.h"
#include "base/text.h"

namespace npu::app {

namespace {

Error::Kind kind_of(const GlibError& error, GstMessage* message) {
    if (is_about_linking(message))
        return Error::Kind::Settings;
    if (error->domain != GST_RESOURCE_ERROR)
        return Error::Kind::Runtime;
    switch (error->code) {
    case GST_RESOURCE_ERROR_NOT_FOUND:
        return Error::Kind::NotFound;
    case GST_RESOURCE_ERROR_SETTINGS:
        return Error::Kind::Settings;
    case GST_RESOURCE_ERROR_READ:
        return is_ours(message->src) ? Error::Kind::Model : Error::Kind::Runtime;
    case GST_RESOURCE_ERROR_OPEN_WRITE:
    case GST_RESOURCE_ERROR_WRITE:
    case GST_RESOURCE_ERROR_NO_SPACE_LEFT:
        return Error::Kind::Write;
    default:
        return Error::Kind::Runtime;
    }
}

/// The first line of a debug text is a place in GStreamer's source code.
std::string cause_in(const char* debug) {
    const auto lines = words(debug ? debug : "", "\n");
    if (lines.size() < 2)
        return "";
    return concat(" (", join(std::vector(lines.begin() + 1, lines.end()), " "), ")");
}

} // namespace

Error error_of(GstMessage* message) {
    const auto parse = message->type == GST_MESSAGE_ERROR     ? gst_message_parse_error
                       : message->type == GST_MESSAGE_WARNING ? gst_message_parse_warning
                                                              : gst_message_parse_info;
    GlibError error;
    char* debug = nullptr;
    parse(message, error.out(), &debug);
    const GlibString owned(debug);
    const auto element = outermost(message->src);
    return {kind_of(error, message), element ? GST_OBJECT_NAME(element.get()) : "pipeline", ": ",
            error->message, is_ours(message->src) ? "" : cause_in(debug)};
}

bool is_about_linking(GstMessage* error) {
    const GstStructure* details = nullptr;
    int flow = GST_FLOW_OK;
    if (error->type == GST_MESSAGE_ERROR)
        gst_message_parse_error_details(error, &details);
    return details && gst_structure_get_int(details, "flow-return", &flow) &&
           (flow == GST_FLOW_NOT_NEGOTIATED || flow == GST_FLOW_NOT_LINKED);
}

bool is_about_data(GstMessage* error) {
    GlibError cause;
    gst_message_parse_error(error, cause.out(), nullptr);
    return cause->domain == GST_STREAM_ERROR ||
           (cause->domain == GST_CORE_ERROR && (cause->code == GST_CORE_ERROR_NEGOTIATION ||
                                                cause->code == GST_CORE_ERROR_MISSING_PLUGIN));
}

} // namespace npu::app
