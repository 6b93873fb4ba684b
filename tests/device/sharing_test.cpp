// Failures that only tests/fakes/sharing_layer.cpp can cause.
#include "support/internals.hpp"
#include "support/support.hpp"

namespace baton::test {
namespace {

class Sharing : public testing::Test {
protected:
    void SetUp() override {
        if (std::getenv("OPENCL_LAYERS") == nullptr)
            GTEST_SKIP() << "needs the sharing layer in OPENCL_LAYERS";
        working_modes();
    }
    void TearDown() override {
        unsetenv("BATON_LAYER_FAIL");
        unsetenv("BATON_LAYER_SVM");
        unsetenv("BATON_LAYER_LIKE");
    }

    const Image picture = random_image({40, 30}, Format::rgba8, 1);
    Settings settings{.mode = {"opencl", "copy"}, .format = Format::rgba8};
};

TEST_F(Sharing, TheLayerRefusesBreachesOfTheProtocol) {
    settings.mode.route = "texture";
    Pipeline& pipeline = pipeline_with(settings);
    pipeline.prepare({8, 8});
    const runtime::Choice choice =
        tools_of(pipeline).modes.open({"opencl", "texture", "finish"}, "");
    const interop::Share share{
        .to_device = true, .to_gl = true, .format = Format::rgba8, .size = {8, 8}};
    const auto route = choice.route->create({*choice.device, choice.sync, {share, share}, 1});
    const auto memories = route->acquire(0);
    EXPECT_THAT(error_of([&] { route->acquire(0); }), HasSubstr("CL_INVALID_OPERATION"));
    route->release(0);
    EXPECT_THAT(error_of([&] { route->release(0); }), HasSubstr("CL_INVALID_OPERATION"));
    EXPECT_THAT(error_of([&] {
                    executor_of(pipeline).run({.frame = memories[0], .result = memories[1]}, {});
                }),
                HasSubstr("CL_INVALID_OPERATION"));
}

TEST_F(Sharing, AFailedSwitchOrResizeLeavesTheOldModeRunning) {
    Pipeline& pipeline = pipeline_with(settings);
    run(pipeline, picture);
    setenv("BATON_LAYER_FAIL", "clCreateFromGLTexture", 1);
    settings.mode.route = "texture";
    EXPECT_THAT(error_of([&] { pipeline.configure(settings); }),
                HasSubstr("clCreateFromGLTexture"));
    setenv("BATON_LAYER_FAIL", "clCreateBuffer", 1);
    EXPECT_THAT(error_of([&] { pipeline.begin({99, 99}); }), HasSubstr("out of memory"));
    EXPECT_EQ(pipeline.status().mode.route, "copy");
    EXPECT_EQ(run(pipeline, picture).pixels, picture.pixels);
}

TEST_F(Sharing, AutoTakesZeroCopyOrSaysWhyNot) {
    EXPECT_TRUE(Pipeline().status().zero_copy);
    setenv("BATON_LAYER_FAIL", "clEnqueueAcquireGLObjects", 1);
    const PipelineStatus status = Pipeline().status();
    EXPECT_FALSE(status.zero_copy);
    EXPECT_THAT(status.fallback, HasSubstr("clEnqueueAcquireGLObjects"));
    EXPECT_THAT(error_of([] { const Pipeline named({.mode = {.route = "texture"}}); }),
                HasSubstr("unavailable"));
}

TEST_F(Sharing, EachKindOfSvmWorksAndIsNamed) {
    settings.mode.route = "svm";
    for (const char* kind : {"coarse", "system"}) {
        setenv("BATON_LAYER_SVM", kind, 1);
        Pipeline pipeline(settings);
        EXPECT_EQ(run(pipeline, picture).pixels, picture.pixels);
        EXPECT_THAT(pipeline.status().detail, HasSubstr(kind));
    }
}

TEST_F(Sharing, EachDriversTrapGetsItsTrueDiagnosis) {
    using testing::Not;
    const auto refusal = [](const char* driver, const char* sync) {
        setenv("BATON_LAYER_LIKE", driver, 1);
        return error_of([&] { const Pipeline named({.mode = {"opencl", "texture", sync}}); });
    };
    EXPECT_THAT(refusal("rocm", "finish"),
                testing::AllOf(HasSubstr("driver does not share"), Not(HasSubstr("runs on"))));
    EXPECT_THAT(refusal("rusticl", "finish"),
                testing::AllOf(HasSubstr("is a CPU"), Not(HasSubstr("GLX"))));
    EXPECT_THAT(refusal("intel", "fence"), HasSubstr("makes no event from a GL fence"));
    EXPECT_EQ(refusal("intel", "implicit"), "no error");
}

TEST_F(Sharing, AnInterruptEndsARenderThatIsStuckInTheDriver) {
    // The stuck call never returns, so only the interrupt can end these.
    for (const auto& [function, signal] :
         {std::pair{"clBuildProgram", "INT"}, {"clEnqueueNDRangeKernel", "TERM"}}) {
        const Folder folder;
        const Folder::Outcome outcome = folder.shell(fmt::format(
            "mkdir out; BATON_LAYER_FAIL={}:hang baton render --backend opencl -o out/a.png 2>log "
            "& "
            "until grep -qs hanging log || ! kill -0 $!; do sleep 0.05; done; kill -{} $!; wait $!",
            function, signal));
        EXPECT_EQ(outcome.status, 130) << function;
        EXPECT_TRUE(std::filesystem::is_empty(folder.path / "out"));
    }
}

TEST_F(Sharing, DoctorOutlivesADriverThatCrashesOrHangs) {
    for (const auto& [fault, verdict] :
         {std::pair{"crash", "the driver crashed"}, {"hang", "the driver hung"}}) {
        const Folder::Outcome outcome = Folder().shell(fmt::format(
            "BATON_LAYER_FAIL=clCreateFromGLBuffer:{} baton doctor --context egl --timeout 5",
            fault));
        EXPECT_EQ(outcome.status, 0);
        EXPECT_THAT(outcome.out,
                    testing::AllOf(HasSubstr(verdict),
                                   testing::ContainsRegex("opencl +svm +finish +works")));
    }
}

TEST_F(Sharing, TheCopyRouteWorksWhereNoPagesCanBeLocked) {
    setenv("BATON_LAYER_LIKE", "rocm", 1);
    Pipeline pipeline(settings);
    EXPECT_EQ(run(pipeline, picture).pixels, picture.pixels);
}

}  // namespace
}  // namespace baton::test
