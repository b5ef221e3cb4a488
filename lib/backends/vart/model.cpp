#include "backends/vart/model.h"

#include <vart/runner_ext.hpp>
#include <xir/graph/graph.hpp>

#include "backends/vart/device_claim.h"
#include "backends/vart/request.h"
#include "base/shared_library.h"
#include "npu/error.h"

namespace npu::xmodel {

namespace {

/// vitis::ai::GraphRunner::create_graph_runner, of the Vitis AI Library, which many images lack.
using CreateGraphRunner = std::unique_ptr<vart::RunnerExt>(const xir::Graph*, xir::Attrs*);
constexpr char kCreateGraphRunner[] =
    "_ZN5vitis2ai11GraphRunner19create_graph_runnerEPKN3xir5GraphEPNS2_5AttrsE";
constexpr char kGraphRunnerLibrary[] = "libvitis_ai_library-graph_runner.so";

CreateGraphRunner* find_graph_runner(const Contents& contents) {
    for (const char* version : {"", ".3", ".2"}) {
        try {
            return SharedLibrary(concat(kGraphRunnerLibrary, version),
                                 "Install the Vitis AI Library of the same release as VART.")
                .function<CreateGraphRunner>(kCreateGraphRunner);
        } catch (const MissingLibrary&) {
            continue;
        }
    }
    throw Error(Error::Kind::Model, contents.path, " ", contents.beyond_the_dpu, ", which needs ",
                kGraphRunnerLibrary, ", and that is missing. Install the Vitis AI Library, ",
                "or cut the model so that all of it runs on the DPU.");
}

const xir::Subgraph* part_named(const std::string& name, const xir::Graph& graph) {
    for (const xir::Subgraph* part : graph.get_root_subgraph()->children_topological_sort()) {
        if (part->get_name() == name)
            return part;
    }
    throw std::runtime_error("XIR finds no DPU subgraph");
}

std::unique_ptr<xir::Graph> read_graph(const std::string& path) {
    const auto lock = lock_vart();
    return xir::Graph::deserialize(path);
}

class VartModel : public SubgraphModel {
public:
    VartModel(Contents contents, const std::vector<std::string>& locks, void (*on_read)())
        : contents_(std::move(contents)), claim_(locks),
          create_graph_runner_(contents_.beyond_the_dpu.empty() ? nullptr
                                                                : find_graph_runner(contents_)),
          graph_(read_graph(contents_.path)) {
        if (on_read)
            on_read();
        // Only a runner knows the hardware's batch.
        first_request_ = make_request();
        signature_ = first_request_->signature();
    }

    const Signature& signature() const override { return signature_; }

    std::string runtime() const override {
        return concat("VART", create_graph_runner_ ? " with GraphRunner" : "", " for ",
                      contents_.target);
    }

    /// The trial showed that all requests fit now. Later, another model may have taken the room.
    bool has_scarce_memory() const override { return true; }

    std::unique_ptr<SubgraphRequest> create_subgraph_request() override {
        return first_request_ ? std::move(first_request_) : make_request();
    }

private:
    std::unique_ptr<RunnerRequest> make_request() const {
        return std::make_unique<RunnerRequest>(contents_, [&](xir::Attrs* attributes) {
            claim_.take();
            return create_graph_runner_ ? create_graph_runner_(graph_.get(), attributes)
                                        : vart::RunnerExt::create_runner(
                                              part_named(contents_.dpu_part, *graph_), attributes);
        });
    }

    Contents contents_;
    DeviceClaim claim_;
    CreateGraphRunner* create_graph_runner_;
    std::unique_ptr<xir::Graph> graph_;
    std::unique_ptr<RunnerRequest> first_request_;
    Signature signature_;
};

} // namespace

std::unique_ptr<SubgraphModel> open_model(Contents contents, const std::vector<std::string>& locks,
                                          void (*on_read)()) {
    return std::make_unique<VartModel>(std::move(contents), locks, on_read);
}

} // namespace npu::xmodel
