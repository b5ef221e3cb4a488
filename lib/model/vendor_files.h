#pragma once

#include "base/keys.h"
#include "model/backend.h"
#include "model/statements.h"

// The descriptions that vendors put beside their models. docs/stock-models.md lists them.

namespace npu {

/// Collects what one such file states.
class VendorStatements {
public:
    /// `keys` are all that may be stated.
    VendorStatements(const Keys& keys, Source source) : keys_(keys), source_(source) {}

    /// Does nothing if `text` is empty. Throws if it is wrong, with `origin` for its place.
    void state(const char* key, std::string_view text, std::string_view origin);
    void name(Labels labels);

    Statements all;

private:
    const Keys& keys_;
    Source source_;
};

/// Vitis AI's NAME.prototxt, and the label.json of VVAS.
void read_vitis_prototxt(const std::string& path, const Signature& model, VendorStatements& stated);
void read_vvas_labels(const std::string& path, const std::string& model, VendorStatements& stated);
/// Seeed's NAME.json.
void read_seeed_json(const std::string& path, VendorStatements& stated);
/// Sipeed's .mud.
void read_mud(const std::string& path, VendorStatements& stated);
/// The file that a .mud names.
std::string model_in_mud(const std::string& path);

/// Those that exist for a model. `given` is what the user named, which may be a .mud.
std::vector<std::string> find_vendor_files(const std::string& given, const std::string& model);

Statements read_vendor_files(const std::vector<std::string>& files, const std::string& path,
                             const Signature& model, const Keys& keys);

} // namespace npu
