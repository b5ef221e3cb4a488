// Preloaded, it answers DRM's ioctls in the kernel's place, below the real libdrm and kmssink. Its
// planes are a Kria's: YUV on an overlay, which comes first, and only RGB on the primary plane.
//
// DRM_STAND_IN_DRIVER  The driver's name. As xlnx, it also has that driver's limits.
// DRM_STAND_IN_FOLDER  Gets "screen", the last buffer that was visible, and a line in "log" for
// each.

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include <drm_fourcc.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <xf86drm.h>
#include <xf86drmMode.h>

namespace {

enum Id : uint32_t { kType = 8, kAlpha = 28, kOverlay = 39, kPrimary, kCrtc, kEncoder, kConnector };

/// No file has such an offset, so mmap() knows our buffers by it.
constexpr int kHandleShift = 40;
constexpr uint32_t kRowBytes = 256;

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

drm_mode_modeinfo mode_of(uint16_t width, uint16_t height, uint32_t type = 0) {
    drm_mode_modeinfo mode{};
    mode.hdisplay = mode.htotal = width;
    mode.vdisplay = mode.vtotal = height;
    mode.vrefresh = 60;
    mode.clock = width * height * 60 / 1000;
    mode.type = type;
    return mode;
}

std::vector<uint32_t> formats_of(uint32_t plane) {
    if (plane == kOverlay)
        return {DRM_FORMAT_UYVY, DRM_FORMAT_YUYV, DRM_FORMAT_YUV420, DRM_FORMAT_NV12};
    return {DRM_FORMAT_ABGR8888, DRM_FORMAT_ARGB8888, DRM_FORMAT_RGB565};
}

/// The caller asks twice: for the count, and then with room for the items.
template <typename T, typename Count>
void give(const std::vector<T>& items, uint64_t address, Count& count) {
    if (address != 0 && count >= items.size())
        std::copy(items.begin(), items.end(), reinterpret_cast<T*>(address));
    count = items.size();
}

void give(const std::string& text, char* to, __kernel_size_t& length) {
    give(std::vector(text.begin(), text.end()), reinterpret_cast<uint64_t>(to), length);
}

class Card {
public:
    /// Gives an errno.
    int answer(int card, unsigned long request, void* argument) {
        const std::lock_guard lock(mutex_);
        return describe(request, argument) ? 0 : change(card, request, argument);
    }

    int memory_of(uint32_t handle) {
        const std::lock_guard lock(mutex_);
        return buffers_.at(handle).memory;
    }

private:
    struct Buffer {
        int memory;
        bool is_imported;
    };

    bool describe(unsigned long request, void* argument) const {
        using Ids = std::vector<uint32_t>;
        if (request == DRM_IOCTL_VERSION) {
            auto& it = *static_cast<drm_version*>(argument);
            give(driver_, it.name, it.name_len);
            give("0", it.date, it.date_len);
            give("A stand-in", it.desc, it.desc_len);
        } else if (request == DRM_IOCTL_GET_CAP) {
            auto& it = *static_cast<drm_get_cap*>(argument);
            it.value = it.capability == DRM_CAP_DUMB_BUFFER || it.capability == DRM_CAP_PRIME;
        } else if (request == DRM_IOCTL_MODE_GETRESOURCES) {
            auto& it = *static_cast<drm_mode_card_res*>(argument);
            give(Ids{kCrtc}, it.crtc_id_ptr, it.count_crtcs);
            give(Ids{kEncoder}, it.encoder_id_ptr, it.count_encoders);
            give(Ids{kConnector}, it.connector_id_ptr, it.count_connectors);
            it.max_width = it.max_height = 4096;
        } else if (request == DRM_IOCTL_MODE_GETCONNECTOR) {
            auto& it = *static_cast<drm_mode_get_connector*>(argument);
            give(modes_, it.modes_ptr, it.count_modes);
            give(Ids{kEncoder}, it.encoders_ptr, it.count_encoders);
            it.encoder_id = kEncoder;
            it.connector_type = DRM_MODE_CONNECTOR_DisplayPort;
            it.connector_type_id = 1;
            it.connection = DRM_MODE_CONNECTED;
        } else if (request == DRM_IOCTL_MODE_GETENCODER) {
            *static_cast<drm_mode_get_encoder*>(argument) = {kEncoder, 0, kCrtc, 1, 0};
        } else if (request == DRM_IOCTL_MODE_GETCRTC) {
            static_cast<drm_mode_crtc*>(argument)->mode = mode_;
            static_cast<drm_mode_crtc*>(argument)->mode_valid = 1;
        } else if (request == DRM_IOCTL_MODE_GETPLANERESOURCES) {
            auto& it = *static_cast<drm_mode_get_plane_res*>(argument);
            give(lists_all_ ? Ids{kOverlay, kPrimary} : Ids{kOverlay}, it.plane_id_ptr,
                 it.count_planes);
        } else if (request == DRM_IOCTL_MODE_GETPLANE) {
            auto& it = *static_cast<drm_mode_get_plane*>(argument);
            give(formats_of(it.plane_id), it.format_type_ptr, it.count_format_types);
            it.possible_crtcs = 1;
        } else if (request == DRM_IOCTL_MODE_OBJ_GETPROPERTIES) {
            auto& it = *static_cast<drm_mode_obj_get_properties*>(argument);
            const bool is_primary = it.obj_id == kPrimary;
            const Ids ids = is_primary ? Ids{kType, kAlpha} : Ids(it.obj_id == kOverlay, kType);
            std::vector<uint64_t> values{is_primary, alpha_};
            values.resize(ids.size());
            uint32_t room = it.count_props;
            give(values, it.prop_values_ptr, room);
            give(ids, it.props_ptr, it.count_props);
        } else if (request == DRM_IOCTL_MODE_GETPROPERTY) {
            auto& it = *static_cast<drm_mode_get_property*>(argument);
            std::string(it.prop_id == kType ? "type" : "alpha").copy(it.name, sizeof it.name - 1);
        } else {
            return false;
        }
        return true;
    }

    int change(int card, unsigned long request, void* argument) {
        if (request == DRM_IOCTL_SET_CLIENT_CAP) {
            lists_all_ = true;
        } else if (request == DRM_IOCTL_MODE_OBJ_SETPROPERTY) {
            alpha_ = static_cast<drm_mode_obj_set_property*>(argument)->value;
        } else if (request == DRM_IOCTL_MODE_CREATE_DUMB) {
            auto& it = *static_cast<drm_mode_create_dumb*>(argument);
            it.pitch = (it.width * it.bpp / 8 + kRowBytes - 1) / kRowBytes * kRowBytes;
            it.size = uint64_t{it.pitch} * it.height;
            it.handle = ++last_id_;
            buffers_[it.handle] = {memfd_create("dumb", MFD_CLOEXEC), false};
            return ftruncate(buffers_[it.handle].memory, it.size) == 0 ? 0 : errno;
        } else if (request == DRM_IOCTL_MODE_MAP_DUMB) {
            auto& it = *static_cast<drm_mode_map_dumb*>(argument);
            it.offset = uint64_t{it.handle} << kHandleShift;
        } else if (request == DRM_IOCTL_PRIME_FD_TO_HANDLE) {
            auto& it = *static_cast<drm_prime_handle*>(argument);
            buffers_[it.handle = ++last_id_] = {dup(it.fd), true};
        } else if (request == DRM_IOCTL_MODE_ADDFB2) {
            auto& it = *static_cast<drm_mode_fb_cmd2*>(argument);
            it.fb_id = ++last_id_;
            frames_[it.fb_id] = it;
        } else if (request == DRM_IOCTL_MODE_SETCRTC) {
            const auto& it = *static_cast<drm_mode_crtc*>(argument);
            if (!takes(kPrimary, it.fb_id))
                return EINVAL;
            mode_ = it.mode;
        } else if (request == DRM_IOCTL_MODE_SETPLANE) {
            return set_plane(*static_cast<drm_mode_set_plane*>(argument));
        } else if (request == DRM_IOCTL_MODE_PAGE_FLIP) {
            const auto& it = *static_cast<drm_mode_crtc_page_flip*>(argument);
            if (takes(kPrimary, it.fb_id))
                show(kPrimary, it.fb_id);
            return send_event(card, DRM_EVENT_FLIP_COMPLETE, it.user_data);
        } else if (request == DRM_IOCTL_WAIT_VBLANK) {
            const auto& it = *static_cast<drm_wait_vblank*>(argument);
            return send_event(card, DRM_EVENT_VBLANK, it.request.signal);
        }
        return 0;
    }

    bool takes(uint32_t plane, uint32_t frame) const {
        const auto formats = formats_of(plane);
        return frames_.count(frame) > 0 &&
               std::count(formats.begin(), formats.end(), frames_.at(frame).pixel_format) > 0;
    }

    int set_plane(const drm_mode_set_plane& wish) const {
        if (!takes(wish.plane_id, wish.fb_id))
            return EINVAL;
        // AMD's driver reports success even so.
        const bool fills = wish.src_w >> 16 == mode_.hdisplay && wish.src_h >> 16 == mode_.vdisplay;
        if (driver_ != "xlnx" || (fills && alpha_ == 0))
            show(wish.plane_id, wish.fb_id);
        return 0;
    }

    void show(uint32_t plane, uint32_t id) const {
        const drm_mode_fb_cmd2& frame = frames_.at(id);
        const Buffer& buffer = buffers_.at(frame.handles[0]);
        const size_t size = size_t{frame.pitches[0]} * frame.height;
        void* pixels = mmap(nullptr, size, PROT_READ, MAP_SHARED, buffer.memory, 0);
        if (pixels == MAP_FAILED)
            std::abort();
        std::ofstream(folder_ + "/next").write(static_cast<char*>(pixels), size);
        munmap(pixels, size);
        std::rename((folder_ + "/next").c_str(), (folder_ + "/screen").c_str());
        std::ofstream(folder_ + "/log", std::ios::app)
            << (plane == kPrimary ? "primary " : "overlay ")
            << std::string(reinterpret_cast<const char*>(&frame.pixel_format), 4) << " "
            << frame.width << "x" << frame.height << (buffer.is_imported ? " dmabuf\n" : " own\n");
    }

    /// The card's descriptor becomes a pipe that holds the event.
    static int send_event(int card, uint32_t type, uint64_t user_data) {
        drm_event_vblank event{};
        event.base = {type, sizeof event};
        event.user_data = user_data;
        int ends[2];
        if (pipe(ends) != 0 || write(ends[1], &event, sizeof event) < 0 || dup2(ends[0], card) < 0)
            return errno;
        close(ends[0]);
        close(ends[1]);
        return 0;
    }

    const std::string driver_ = variable("DRM_STAND_IN_DRIVER");
    const std::string folder_ = variable("DRM_STAND_IN_FOLDER");
    const std::vector<drm_mode_modeinfo> modes_{mode_of(800, 600, DRM_MODE_TYPE_PREFERRED),
                                                mode_of(640, 480)};
    std::mutex mutex_;
    drm_mode_modeinfo mode_ = modes_[0];
    bool lists_all_ = false;
    uint64_t alpha_ = 255;
    uint32_t last_id_ = kConnector;
    std::map<uint32_t, Buffer> buffers_;
    std::map<uint32_t, drm_mode_fb_cmd2> frames_;
};

Card& the_card() {
    static Card card;
    return card;
}

} // namespace

// The names come from the assembler, because the C library's headers declare them otherwise.
int replaced_ioctl(int file, unsigned long request, void* argument) __asm__("ioctl");
void* replaced_mmap(void* at, size_t size, int access, int flags, int file,
                    int64_t offset) __asm__("mmap64");

int replaced_ioctl(int file, unsigned long request, void* argument) {
    if (_IOC_TYPE(request) != DRM_IOCTL_BASE)
        return syscall(SYS_ioctl, file, request, argument);
    errno = the_card().answer(file, request, argument);
    return errno == 0 ? 0 : -1;
}

void* replaced_mmap(void* at, size_t size, int access, int flags, int file, int64_t offset) {
    if (const uint32_t handle = offset >> kHandleShift) {
        file = the_card().memory_of(handle);
        offset = 0;
    }
    return reinterpret_cast<void*>(syscall(SYS_mmap, at, size, access, flags, file, offset));
}
