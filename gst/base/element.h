#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "base/handles.h"

GST_DEBUG_CATEGORY_EXTERN(npu_debug);
#define GST_CAT_DEFAULT npu_debug

namespace npu::gst {

/// What to return upstream after posting an error. GST_FLOW_ERROR would make the source post a
/// second one, "Internal data stream error", which names no cause.
inline constexpr GstFlowReturn kFlowAfterError = GST_FLOW_FLUSHING;

/// The C++ state behind a GstElement, which owns it.
class Element {
public:
    explicit Element(GstElement* element) : element_(element) {}
    Element(const Element&) = delete;
    Element& operator=(const Element&) = delete;
    virtual ~Element() = default;

    template <typename Derived>
    static Derived& of(void* object) {
        return static_cast<Derived&>(state_of(object));
    }

    GstElement* element() const { return element_; }

    /// Runs the body of a C callback. The first exception becomes a bus error, and from then on
    /// nothing runs until recover().
    template <typename Body>
    bool attempt(Body&& body) {
        if (failed_)
            return false;
        try {
            body();
            return true;
        } catch (const std::exception& error) {
            fail(error);
            return false;
        }
    }

    void recover() { failed_ = false; }

private:
    static Element& state_of(void* object);
    void fail(const std::exception& error);

    GstElement* element_;
    std::atomic<bool> failed_{false};
};

struct Property {
    std::function<GParamSpec*()> make_spec;
    std::function<void(Element&, const GParamSpec*, const GValue*)> set;
    std::function<void(Element&, const GParamSpec*, GValue*)> get;
};

/// All that GStreamer needs to know of an element.
struct ElementType {
    const char* name;
    const char* type_name;
    const char* long_name;
    const char* classification;
    const char* description;
    MiniRef<GstCaps> (*caps)(); ///< Of both pads, or of a source's one.
    GType parent;
    void (*init_class)(GstElementClass*);
    std::unique_ptr<Element> (*create)(GstElement*);
    std::vector<Property> properties;
};

template <typename Derived>
std::unique_ptr<Element> create(GstElement* element) {
    return std::make_unique<Derived>(element);
}

/// Defining one at namespace scope adds an element to the plugin.
struct Listed {
    using Type = const ElementType& (*)();

    explicit Listed(Type type) { all().push_back(type); }
    static std::vector<Type>& all();
};

/// `type` must last as long as the process.
bool register_element(GstPlugin* plugin, const ElementType& type);

} // namespace npu::gst
