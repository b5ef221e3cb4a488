// npuoverlay leaves a V4L2 decoder's frames as they are, and draws in place on a camera's.
// The stand-ins have the names that the video4linux2 plugin gives its memory and its properties.

#include <gst/allocators/gstdmabuf.h>
#include <sys/mman.h>
#include <unistd.h>

#include "rig/pipeline.h"
#include "rig/scripted_model.h"

namespace npu::test {
namespace {

/// An element that passes frames on, and looks like one of V4L2's memory-to-memory devices.
struct Device {
    const char* name;
    const char* classification;
    int io_mode;
};

constexpr Device kDevices[] = {{"standindecoder", "Codec/Decoder/Video/Hardware", 0},
                               {"standinimporter", "Codec/Decoder/Video/Hardware", 5},
                               {"standinconverter", "Filter/Converter/Video/Scaler", 5}};

void init_device_class(gpointer klass, gpointer data) {
    const auto& device = *static_cast<const Device*>(data);
    gst_element_class_set_static_metadata(GST_ELEMENT_CLASS(klass), device.name,
                                          device.classification, "A stand-in", "The tests");
    G_OBJECT_CLASS(klass)->get_property = [](GObject*, guint, GValue* value, GParamSpec* spec) {
        g_param_value_set_default(spec, value);
    };
    g_object_class_install_property(
        G_OBJECT_CLASS(klass), 1,
        g_param_spec_int("capture-io-mode", "", "", 0, 5, device.io_mode, G_PARAM_READABLE));
}

void register_device(const Device& device) {
    if (g_type_from_name(device.name))
        return;
    const Ref<GstElement> identity(gst_element_factory_make("identity", nullptr));
    GTypeQuery parent;
    g_type_query(G_OBJECT_TYPE(identity.get()), &parent);
    GTypeInfo info{};
    info.class_size = parent.class_size;
    info.instance_size = parent.instance_size;
    info.class_init = init_device_class;
    info.class_data = &device;
    gst_element_register(nullptr, device.name, GST_RANK_NONE,
                         g_type_register_static(parent.type, device.name, &info, GTypeFlags()));
}

GstMemory* painted_by(GstAllocator* allocator) {
    const auto picture = Scene().paint();
    std::vector<char> bytes(gst_buffer_get_size(picture.get()));
    gst_buffer_extract(picture.get(), 0, bytes.data(), bytes.size());
    const int descriptor = memfd_create("frame", MFD_CLOEXEC);
    EXPECT_EQ(write(descriptor, bytes.data(), bytes.size()), static_cast<ssize_t>(bytes.size()));
    return gst_fd_allocator_alloc(allocator, descriptor, bytes.size(), GST_FD_MEMORY_FLAG_NONE);
}

enum class Export { Mapping, Dmabuf };

MiniRef<GstBuffer> frame_of(const std::string& owner, Export form) {
    const Ref<GstAllocator> allocator(gst_fd_allocator_new());
    allocator->mem_type = "V4l2Memory";
    gst_object_set_name(GST_OBJECT(allocator.get()), (owner + ":pool0:src:allocator").c_str());
    GstMemory* memory = painted_by(allocator.get());
    if (form == Export::Dmabuf) {
        GstMemory* exported = painted_by(Ref<GstAllocator>(gst_dmabuf_allocator_new()).get());
        gst_mini_object_set_qdata(GST_MINI_OBJECT(exported), g_quark_from_string("GstV4l2Memory"),
                                  memory, gst::unref_mini_object);
        memory = exported;
    }
    MiniRef<GstBuffer> buffer(gst_buffer_new());
    gst_buffer_append_memory(buffer.get(), memory);
    return buffer;
}

class V4l2Frames : public testing::TestWithParam<Export> {
protected:
    void play(const std::string& sources) {
        for (const Device& device : kDevices)
            register_device(device);
        pipeline_.emplace(sources + " ! queue ! npudetect" + model_.properties() + "! npuoverlay");
    }

    bool draws_in_place(MiniRef<GstBuffer> buffer) {
        // Unlike a buffer, memory stays writable with a second reference.
        const MiniRef<GstMemory> memory(gst_buffer_get_memory(buffer.get(), 0));
        const Frame frame = pipeline_.value().pass({}, std::move(buffer));
        EXPECT_FALSE(frame.drawn_area().empty());

        const Frame given{{gst_buffer_new(), gst::unref_mini_object}, frame.info};
        gst_buffer_append_memory(given.buffer.get(), gst_memory_ref(memory.get()));
        return !given.drawn_area().empty();
    }

    bool draws_on_memory_of(const std::string& owner) {
        return draws_in_place(frame_of(owner, GetParam()));
    }

private:
    ScriptedModel model_;
    std::optional<Pipeline> pipeline_;
};

TEST_P(V4l2Frames, OfADecoderAreCopiedButNotThoseOfALaterConverter) {
    play("( standindecoder name=first ) ! standinconverter name=second");
    EXPECT_FALSE(draws_on_memory_of("first"));
    EXPECT_TRUE(draws_on_memory_of("second"));
    EXPECT_TRUE(draws_in_place(Scene().paint()));
    EXPECT_FALSE(draws_on_memory_of("first"));
}

TEST_P(V4l2Frames, OfACameraAreDrawnOn) {
    play("identity name=camera");
    EXPECT_TRUE(draws_on_memory_of("camera"));
}

TEST_P(V4l2Frames, OfAnotherPipelineAreCopiedUnlessTheyAreNamedAsACameras) {
    play("identity");
    EXPECT_FALSE(draws_on_memory_of("elsewhere"));
    EXPECT_TRUE(draws_on_memory_of("v4l2src0"));
}

TEST_F(V4l2Frames, InMemoryThatADecoderBorrowsAreCopied) {
    play("standinimporter");
    EXPECT_FALSE(draws_in_place(Scene().paint()));
}

INSTANTIATE_TEST_SUITE_P(MappedAndExported, V4l2Frames,
                         testing::Values(Export::Mapping, Export::Dmabuf));

} // namespace
} // namespace npu::test
