#pragma once

#include <string>
#include <string_view>

#include "drivers/drivers.h"

namespace stand_in {

/// One ioctl().
struct Request {
    const std::string& device; ///< Its name in /dev.
    unsigned number;
    void* argument;
    /// The vendor's function that asks. The SDKs number the commands within a request differently,
    /// each in step with its own driver, so this tells which is meant.
    std::string_view caller;

    char* at(size_t offset) const { return static_cast<char*>(argument) + offset; }
    /// Says so, since it is not known whether the driver would take it.
    [[noreturn]] void unknown() const;
};

Status serve_memory(const Request& request);
Status serve_system(const Request& request);
Status serve_vpss(const Request& request);
Status serve_encoder(const Request& request);
Status serve_output(const Request& request);
Status serve_input(const Request& request);
Status serve_receiver(const Request& request);
Status serve_tpu(const Request& request);

/// The video input shares its state with the library. The library wakes a thread through `device`.
void share_input_state(void* state, int device);

Status serve_i2c(const Request& request);
void write_i2c(const uint8_t* bytes, size_t size);
void read_i2c(uint8_t* bytes, size_t size);

} // namespace stand_in
