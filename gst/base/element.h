#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <vector>

#include "base/handles.h"

/// Each element logs under its own name.
#define GST_CAT_DEFAULT category()

namespace npu::gst {

/// The C++ state behind a GstElement, which owns it.
class Element {
public:
    explicit Element(GstElement* element);
    Element(const Element&) = delete;
    Element& operator=(const Element&) = delete;
    virtual ~Element() = default;

    template <typename Derived>
    static Derived& of(void* object) {
        return static_cast<Derived&>(state_of(object));
    }

    GstElement* element() const { return element_; }
    GstDebugCategory* category() const { return category_; }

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

    /// True only once the error is on the bus, so that it precedes those which it causes.
    bool has_failed() const { return failed_; }
    void recover() { failed_ = false; }

private:
    static Element& state_of(void* object);
    void fail(const std::exception& error);

    GstElement* element_;
    GstDebugCategory* category_;
    std::recursive_mutex failing_; ///< A bus handler may call back into the element.
    bool is_posting_error_ = false;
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
    MiniRef<GstCaps> (*caps)(); ///< Of its pads.
    GType parent;
    void (*init_class)(GstElementClass*);
    std::function<std::unique_ptr<Element>(GstElement*)> create;
    std::vector<Property> properties;
    MiniRef<GstCaps> (*output_caps)() = nullptr;  ///< If they differ.
    mutable GstDebugCategory* category = nullptr; ///< From its registration on.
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
