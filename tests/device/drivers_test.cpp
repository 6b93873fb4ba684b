// Machines with drivers that are old, broken or not what they claim: tests/fakes/odd_driver.cpp.
#include "device/backends.hpp"
#include "runtime/exec/modes.hpp"
#include "support/internals.hpp"
#include "support/support.hpp"

namespace baton::test {
namespace {

class Drivers : public testing::Test {
protected:
    /// Runs baton with the odd driver, and with PoCL beside it if `pocl`.
    Folder::Outcome with(std::string_view kind, bool pocl, std::string_view arguments) {
        folder.write("icd/odd.icd", (program_folder() / "libbaton_odd_driver.so").string());
        return folder.shell(
            fmt::format("{} OCL_ICD_VENDORS=$PWD/icd BATON_ODD_DRIVER={} baton {}",
                        pocl ? "cp /etc/OpenCL/vendors/pocl.icd icd;" : "rm -f icd/pocl.icd;", kind,
                        arguments));
    }

    const Folder folder;
    const std::string render = "render --backend opencl --size 8x8 --scene grid -e none -o o.png";
};

TEST_F(Drivers, AutoGoesOnFromADeviceThatIsTooOldOrFails) {
    for (const auto& [kind, cause] : {std::pair{"old", "OpenCL 1.1, and baton needs 1.2"},
                                      {"broken", "CL_DEVICE_NOT_AVAILABLE"}}) {
        const Folder::Outcome automatic = with(kind, true, render);
        EXPECT_EQ(automatic.status, 0) << automatic.error;
        EXPECT_THAT(automatic.error,
                    testing::AllOf(HasSubstr("warning: Odd GPU cannot be used"), HasSubstr(cause)));
        const Folder::Outcome named = with(kind, true, render + " --device odd");
        EXPECT_EQ(named.status, 3);
        EXPECT_THAT(named.error, HasSubstr(cause));
        EXPECT_THAT(with(kind, true, "doctor").out, testing::Not(HasSubstr("crashed")));
    }
}

TEST_F(Drivers, ASoftwareGpuIsNotPreferred) {
    const Folder::Outcome outcome = with("software", true, render);
    EXPECT_EQ(outcome.status, 0) << outcome.error;
    EXPECT_THAT(outcome.error, testing::Not(HasSubstr("llvmpipe")));
    EXPECT_THAT(with("software", true, "doctor").out, HasSubstr("256 bits) (CPU)"));
}

TEST_F(Drivers, AnIdleRusticlNamesItsVariable) {
    const Folder::Outcome outcome = with("idle", false, render);
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.error, HasSubstr("RUSTICL_ENABLE"));
    EXPECT_THAT(with("old", false, render).error, testing::Not(HasSubstr("RUSTICL_ENABLE")));
}

TEST_F(Drivers, IntelsFindsOpenGlAmongTheProcesssSymbols) {
    const Folder::Outcome outcome =
        with("intel", true, "render --size 8x8 --scene grid -e vignette -o o.png");
    EXPECT_EQ(outcome.status, 0) << outcome.error;
    EXPECT_THAT(outcome.error, HasSubstr("odd driver: GL is from"));
}

TEST_F(Drivers, GlNeedsNoOpenClLibrary) {
    EXPECT_THAT(folder
                    .shell("ldd $(command -v baton) $(dirname $(command -v baton))/libbaton.so "
                           "$(dirname $(command -v baton))/libbaton_inject.so")
                    .out,
                testing::AllOf(HasSubstr("libEGL"), testing::Not(HasSubstr("libOpenCL"))));
    // A file that is no library hides the system's.
    folder.write("lib/libOpenCL.so.1", "");
    const std::string without =
        "LD_LIBRARY_PATH=$PWD/lib:$LD_LIBRARY_PATH CUDA_VISIBLE_DEVICES= baton ";
    EXPECT_THAT(folder.shell(without + "render --size 8x8 --scene grid -e vignette -o o.png").error,
                HasSubstr("gl/none/barrier"));
    const Folder::Outcome named = folder.shell(without + render);
    EXPECT_EQ(named.status, 3);
    EXPECT_THAT(named.error, HasSubstr("libOpenCL.so.1"));
}

TEST_F(Drivers, ThreadsThatStartAtOnceGetTheSameBackEnd) {
    // Drivers start once in a process, so each try needs a new one.
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const auto both_agree = [](bool use_gl) {
        const auto choice = [=] {
            const auto context = use_gl ? gl::make_egl_context() : nullptr;
            return Pipeline({.use_gl = use_gl}).status().mode.backend;
        };
        auto other = std::async(std::launch::async, choice);
        const std::string own = choice();
        _exit(own == other.get() && own == choice() ? 0 : 1);
    };
    for (int attempt = 0; attempt < 6; ++attempt)
        EXPECT_EXIT(both_agree(attempt % 2 == 0), testing::ExitedWithCode(0), "");
}

/// A GPU that GL does not run on, as a laptop has. It counts the contexts that are opened on it.
class SecondGpu : public interop::Backend {
public:
    [[nodiscard]] std::string_view name() const override { return real_->name(); }
    [[nodiscard]] std::span<const interop::RouteSpec> routes() const override {
        return real_->routes();
    }
    std::vector<compute::DeviceInfo> devices(const gl::ContextInfo*) override {
        return {{.name = "Second GPU", .apart_from_gl = true}};
    }
    std::unique_ptr<compute::Device> open(int, const gl::ContextInfo*) override {
        ++opened;
        unavailable("it has woken up");
    }
    void check(const compute::ProgramSource&) override {}
    void try_sharing(compute::Device&, const interop::GlResource&) override {}

    int opened = 0;

private:
    std::shared_ptr<interop::Backend> real_ = backends::make_cuda();
};

/// The current context, taken for that of a GPU.
gl::ContextInfo on_hardware() {
    shared_pipeline();
    gl::ContextInfo context = gl::attach();
    context.software = false;
    return context;
}

TEST_F(Drivers, AutoLeavesALaptopsSecondGpuAsleep) {
    const auto second = std::make_shared<SecondGpu>();
    if (second->routes().empty()) GTEST_SKIP() << "this build has no CUDA";
    runtime::Compiler compiler;
    runtime::Modes modes({second, backends::make_gl()}, on_hardware(), compiler);
    EXPECT_EQ(modes.select({}, "").choice.mode().backend, "gl");
    EXPECT_EQ(second->opened, 0);
    EXPECT_THAT(error_of([&] { modes.select({"cuda"}, ""); }), HasSubstr("it has woken up"));
}

TEST_F(Drivers, AutoPrefersGlToARouteThatDrainsBothSides) {
    runtime::Compiler compiler;
    const std::vector<Mode> order = runtime::Modes(backends::all(), on_hardware(), compiler).all();
    const auto place = [&](const Mode& mode) {
        return std::ranges::find(order, mode) - order.begin();
    };
    EXPECT_LT(place({"opencl", "texture", "implicit"}), place({"gl", "none", "barrier"}));
    EXPECT_LT(place({"gl", "none", "barrier"}), place({"opencl", "texture", "finish"}));
    EXPECT_LT(place({"opencl", "texture", "finish"}), place({"opencl", "copy", "fence"}));
}

TEST_F(Drivers, AContextIsMadeOnTheGpuThatIsAskedFor) {
    std::async(std::launch::async, [] {
        std::vector<void*> offered;
        gl::make_egl_context([&](const gl::ContextInfo& each) {
            offered.push_back(each.display);
            return false;
        });
        if (offered.size() < 2) GTEST_SKIP() << "EGL has only one display here";
        for (void* wanted : offered) {
            const auto context = gl::make_egl_context(
                [&](const gl::ContextInfo& each) { return each.display == wanted; });
            EXPECT_EQ(gl::attach().display, wanted);
        }
    }).get();
    const std::string name = pipeline_with({.mode = {"gl"}}).status().device;
    const std::string in_gl =
        "baton render --size 8x8 --scene grid -e none -o o.png --backend gl --device ";
    EXPECT_THAT(folder.shell(in_gl + "0").error, HasSubstr("on " + name));
    EXPECT_THAT(folder.shell(in_gl + "absent").error, HasSubstr("no device 'absent'"));
}

}  // namespace
}  // namespace baton::test
