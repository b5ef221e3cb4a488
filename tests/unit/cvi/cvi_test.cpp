// The CVI backend on Sophgo's x86 simulator, with models that return their picture as planes.

#include <malloc.h>

#include "backends/cvi/abi.h"
#include "base/file.h"
#include "base/shared_library.h"
#include "infer/stage.h"
#include "model/backend_loader.h"
#include "preprocess/preprocessor.h"
#include "support/checks.h"
#include "support/test_image.h"

namespace npu::test {
namespace {

using testing::HasSubstr;

std::string fixture(const std::string& name) {
    return path_in("GST_NPU_SOURCE_DIR", "tests/data/cvi/" + name + ".cvimodel");
}

class Cvi : public testing::Test {
protected:
    void SetUp() override {
        if (path_in("GST_NPU_CVI_SIMULATOR", "").empty())
            GTEST_SKIP() << "GST_NPU_CVI_SIMULATOR names no folder with Sophgo's simulator";
#ifdef M_PERTURB
        // Meson has glibc fill each allocation, and the simulator allocates 4 GiB.
        mallopt(M_PERTURB, 0);
#endif
        // Once they are loaded, the backend finds them by name.
        for (const char* name : {"libcvikernel.so", "libcvicmodel.so", "libcviruntime.so"})
            runtime.emplace(path_in("GST_NPU_CVI_SIMULATOR", name), "");
        backend = choose_backend("", "cvi").backend;
    }

    std::shared_ptr<const Stage> open(const std::string& name, int program = 0) const {
        const MappedFile file(fixture(name), "model");
        // Wrong for the fused models, which must take their order and scale from the file.
        folder.write("net.modelinfo", concat("[modelinfo]\nprogram=", program,
                                             "\n[in]\ndir=input\nranges=0,1\ncolor-order=rgb\n"));
        StageSettings settings;
        settings.model = folder.write("net.cvimodel", file.bytes());
        return open_stage(settings);
    }

    static void expect_the_picture_back(const Stage& stage, float tolerance) {
        const Description& model = *stage.description;
        const Size size = model.input.size;
        const auto color = [&](int slot, int x, int y) {
            const Rgb ramps{60.F + 2 * x + 40 * slot, 180.F - 2 * y, 70.F + x + y};
            return model.input.channels == 1 ? Rgb{ramps[2], ramps[2], ramps[2]} : ramps;
        };

        // The second request is a clone that was made while the first existed.
        const auto first = stage.pool->try_batch();
        const auto second = stage.pool->try_batch();
        Request& request = second->request();
        for (int slot = 0; slot < model.signature.batch; ++slot) {
            TestImage picture(PixelFormat::RGB, size);
            picture.paint([&](int x, int y) { return color(slot, x, y); });
            const Rect whole{0, 0, size.width, size.height};
            Preprocessor().run(picture.image(), {whole, whole}, model.pixels, model.input,
                               request.input(slot));
        }
        request.run(model.signature.batch);
        first->request().run(1);

        float worst = 0;
        for (int slot = 0; slot < model.signature.batch; ++slot) {
            const TensorView planes = request.output(0, slot);
            ASSERT_EQ(planes.info->shape, (Dims{1, model.input.channels, size.height, size.width}));
            for (int index = 0; index < planes.info->element_count(); ++index) {
                const int row = index / size.width;
                const Rgb wanted = color(slot, index % size.width, row % size.height);
                worst =
                    std::max(worst, std::abs(255 * planes.at(index) - wanted[row / size.height]));
            }
        }
        EXPECT_LE(worst, tolerance);
    }

    std::optional<SharedLibrary> runtime;
    const Backend* backend = nullptr;
    TemporaryFolder folder;
};

TEST_F(Cvi, EveryFormOfInputCarriesThePicture) {
    for (const char* name : {"int8", "fp32", "bf16", "rgb_packed_aligned", "bgr_packed", "batch2",
                             "rgb_planar_aligned", "bgr_planar", "gray_aligned", "nv12", "nv21"}) {
        SCOPED_TRACE(name);
        // Neighbours share their chroma in NV12 and NV21.
        expect_the_picture_back(*open(name), name[0] == 'n' ? 5 : 2);
    }
}

TEST_F(Cvi, EveryRequestRunsTheChosenProgram) {
    const auto stage = open("two_programs", 1);
    EXPECT_EQ(stage->description->input.size, (Size{16, 24}));
    EXPECT_THAT(stage->description->warnings, testing::Contains(HasSubstr("no checksum")));
    expect_the_picture_back(*stage, 2);
    expect_the_picture_back(*open("two_programs", 0), 2);
}

TEST_F(Cvi, AnInputThatTheCompilerMadeTooSmallIsRefused) {
    EXPECT_THAT(error_of([&] { open("short_input"); }), HasSubstr("reserves 1536 bytes"));
}

TEST_F(Cvi, AnyChangedByteAndAnyOtherLengthIsRefused) {
    const std::string whole(MappedFile(fixture("int8"), "model").bytes());
    const auto refusal = [&](const std::string& content) {
        return error_of([&] { backend->describe({folder.write("bad.cvimodel", content)}); });
    };
    for (size_t index = 0; index < whole.size(); ++index) {
        std::string changed = whole;
        changed[index] ^= index % 2 == 0 ? 0x01 : 0x40;
        ASSERT_THAT(refusal(changed), HasSubstr("bad.cvimodel")) << "byte " << index;
        ASSERT_THAT(refusal(whole.substr(0, index)), HasSubstr("bad.cvimodel")) << index;
    }
    EXPECT_THAT(refusal(whole + '\0'), HasSubstr("corrupted"));
}

TEST_F(Cvi, TheReaderStaysInBoundsOfADamagedFileWithoutAChecksum) {
    const std::string whole(MappedFile(fixture("two_programs"), "model").bytes());
    int refused = 0;
    for (size_t index = 48; index < 3400; ++index) {
        std::string changed = whole;
        changed[index] = static_cast<char>(0xFF);
        refused += error_of([&] {
                       backend->describe({folder.write("bad.cvimodel", changed)});
                   }).find("bad.cvimodel") != std::string::npos;
    }
    EXPECT_GT(refused, 100);
}

#if __GLIBC__ > 2 || __GLIBC_MINOR__ >= 33
TEST_F(Cvi, TakesLittleMemoryBeyondTheRuntimesOwn) {
    const auto heap = [] {
        return static_cast<int64_t>(mallinfo2().uordblks + mallinfo2().hblkhd);
    };
    const std::string path =
        path_in("GST_NPU_SOURCE_DIR", "pipelines/models/codes_cv181x.cvimodel");
    const auto keeps_the_device_open = backend->load({path}, {});

    int64_t start = heap();
    void* handle = nullptr;
    cvi::abi::Tensor* tensors[2] = {};
    int32_t counts[2] = {};
    runtime->function<cvi::abi::RegisterModel>("CVI_NN_RegisterModel")(path.c_str(), &handle);
    runtime->function<cvi::abi::GetInputOutputTensors>("CVI_NN_GetInputOutputTensors")(
        handle, &tensors[0], &counts[0], &tensors[1], &counts[1]);
    const int64_t runtime_alone = heap() - start;
    runtime->function<cvi::abi::CleanupModel>("CVI_NN_CleanupModel")(handle);

    start = heap();
    const auto model = backend->load({path}, {});
    const auto request = model->create_request();
    const int64_t added = heap() - start - runtime_alone;
    RecordProperty("added_bytes", static_cast<int>(added));
    // Less than the smallest copy of the input or the weights.
    EXPECT_LT(added, 100'000);
}
#endif

} // namespace
} // namespace npu::test
