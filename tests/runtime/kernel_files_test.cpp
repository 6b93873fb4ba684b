// A user's CUDA, OpenCL and GLSL kernels as steps.
#include "support/kernel_files.hpp"

#include "baton/preset.hpp"
#include "baton/toolchain.hpp"
#include "device/compute/faults.hpp"
#include "support/internals.hpp"

namespace baton::test {
namespace {

using Files = std::map<std::string, std::string>;

Files scaling(const std::string& options = "") {
    return kernel_files(
        "scale",
        fmt::format("#bind layer src{0}\n#bind layer !&dst{0}\n#bind parm gain float val=2\n"
                    "#launch work(src, dst, gain, width=src.xres, height=src.yres)",
                    options),
        {{"float*", "src"}, {"float*", "dst"}, {"float", "gain"}},
        "for (int c = 0; c < 4; ++c) dst[4 * (y * width + x) + c] = src[4 * (y * width + x) + c] * "
        "(c < 3 ? gain : 1.0f);");
}

Pipeline& with_kernels(const Mode& mode, const std::vector<std::string>& chain, const Files& files,
                       Format format = Format::rgba32f) {
    return pipeline_with({.effects = parse_chain(chain),
                          .mode = mode,
                          .format = format,
                          .out_format = format,
                          .sources = files});
}

/// What `baton check` says of one file under its own back end.
std::string verdict_on(const std::string& name, const std::string& text) {
    return error_of([&] {
        Toolchain({.use_gl = false, .sources = {{name, text}}})
            .check({name}, "auto", [](const std::string&) {});
    });
}

TEST(KernelFiles, OneRunsBetweenOtherStepsWithALiveSliderAndAMix) {
    const Image frame = random_image({37, 19}, Format::rgba32f, 1);
    for (const Mode& mode : backend_modes()) {
        const Image eight = run(mode, {"exposure:stops=3"}, frame);
        const Image twelve = run(mode, {"exposure:stops=3.5849625"}, frame);
        const Image four = run(mode, {"exposure:stops=2"}, frame);
        Pipeline& pipeline = with_kernels(
            mode, {"exposure:stops=1", "scale.cl:mix=1", "exposure:stops=1"}, scaling());
        EXPECT_LT(difference(run(pipeline, frame), eight), 1e-5) << mode.name();
        const int builds = tools_of(pipeline).compiler.builds;
        pipeline.set("scale.cl", "gain", "4");
        pipeline.set("scale.cl", "mix", "0.6666667");
        EXPECT_LT(difference(run(pipeline, frame), twelve), 1e-5) << mode.name();
        pipeline.set("scale.cl", "mix", "0");
        EXPECT_LT(difference(run(pipeline, frame), four), 1e-5) << mode.name();
        EXPECT_EQ(pipeline.programs()[0].kernels[1].launches, 0);
        EXPECT_EQ(tools_of(pipeline).compiler.builds, builds);
    }
}

TEST(KernelFiles, NoCopyIsAddedWhereANeighbourHasTheKernelsFormat) {
    const auto kernels = [](const std::vector<std::string>& chain, Format format) {
        const Settings settings{.effects = parse_chain(chain),
                                .mode = {"opencl"},
                                .format = format,
                                .out_format = format,
                                .use_gl = false,
                                .sources = scaling()};
        return Toolchain(settings).plan(settings, {64, 64}, "").kernels.size();
    };
    EXPECT_EQ(kernels({"tiled_grayscale"}, Format::rgba8), 1);
    EXPECT_EQ(kernels({"scale.cl", "scale.cl"}, Format::rgba32f), 2);
    EXPECT_EQ(
        kernels({"exposure", "grade", "tiled_grayscale", "vignette", "dither"}, Format::rgba16f),
        3);
    EXPECT_EQ(kernels({"scale.cl"}, Format::rgba8), 3);
}

TEST(KernelFiles, TheTextbookKernelIsGrayscaleOnEveryBackEnd) {
    for (const Mode& mode : backend_modes()) {
        for (const Size size : {Size{1, 1}, Size{50, 33}}) {
            const Image frame = random_image(size, Format::rgba8, 2);
            EXPECT_LT(difference(run(mode, {"tiled_grayscale"}, frame, Format::rgba8),
                                 run(mode, {"grayscale"}, frame, Format::rgba8)),
                      1.01 / 255)
                << mode.name();
        }
    }
}

TEST(KernelFiles, StateScratchBuffersAndTimeArrive) {
    const Files files = kernel_files(
        "sum", R"(#bind layer &total float state val=1
#bind layer &scratch float val=10
#bind layer !&dst float
#bind buffer terms float val={1, 2, 3}
#launch work(total, scratch, dst, terms, count=terms.len, frame=@Frame, width=@xres, height=@yres)
#launch work(total, scratch, dst, terms, count=1, frame=0, width=@xres, height=@yres))",
        {{"float*", "total"},
         {"float*", "scratch"},
         {"float*", "dst"},
         {"float*", "terms"},
         {"int", "count"},
         {"int", "frame"}},
        "const int i = y * width + x; for (int k = 0; k < count; ++k) total[i] += terms[k];"
        "scratch[i] += 100 * frame + 1; dst[i] = total[i] + 1000 * scratch[i];");
    for (const Mode& mode : backend_modes()) {
        Pipeline& pipeline = with_kernels(mode, {"sum.cu"}, files);
        const Image frame = Image::zeroed({9, 5}, Format::rgba32f);
        EXPECT_EQ(at(run(pipeline, frame), 8, 4)[0], 8 + 12000) << mode.name();
        EXPECT_EQ(at(run(pipeline, frame, {.index = 1}), 8, 4)[0], 15 + 112000) << mode.name();
    }
}

TEST(KernelFiles, IterationsFeedEachResultToTheNext) {
    const Image frame = random_image({11, 7}, Format::rgba32f, 3);
    for (const Mode& mode : backend_modes()) {
        for (const int count : {2, 5}) {
            const Image wanted = run(mode, {fmt::format("exposure:stops={}", count)}, frame);
            Pipeline& pipeline = with_kernels(mode, {fmt::format("scale.cl:iterations={}", count)},
                                              scaling(" top_row_first"));
            EXPECT_LT(difference(run(pipeline, frame), wanted), 1e-6) << mode.name() << count;
        }
    }
}

TEST(KernelFiles, ALayerLiesAsItsOptionsSayAndNaNStopsAtTheStep) {
    const Files files = kernel_files(
        "planes",
        "#bind layer !&dst channels=3 planar top_row_first size={4, 3}\n#bind parm zero float\n"
        "#launch work(dst, zero, width=dst.xres, height=dst.yres)",
        {{"float*", "dst"}, {"float", "zero"}},
        "const int i = y * width + x; dst[i] = x; dst[12 + i] = y; dst[24 + i] = zero / zero;");
    for (const Mode& mode : backend_modes()) {
        const Image result =
            run(with_kernels(mode, {"planes.comp"}, files), Image::zeroed({9, 5}, Format::rgba32f));
        EXPECT_EQ(result.size, (Size{4, 3}));
        EXPECT_EQ(at(result, 3, 0), (Colour{3, 2, 0, 1})) << mode.name();
    }
}

TEST(KernelFiles, ImagesSharedMemoryAndAtomicsWork) {
    const std::string lines =
        "#bind layer src memory=image\n#bind layer !&dst memory=image\n#bind layer &count int "
        "size={1, 1}\n";
    const std::string launch = "#launch mirror(src, dst, count) block={8, 1} shared=(8 * 16)\n";
    const Files files{
        {"mirror.cu", lines + launch + R"(#include <cuda_runtime.h>
#include <stdio.h>
__global__ void mirror(cudaSurfaceObject_t in, cudaSurfaceObject_t out, int* count) {
    extern __shared__ float4 row[];
    const int x = blockIdx.x * 8 + threadIdx.x;
    row[threadIdx.x] = surf2Dread<float4>(in, 16 * x, blockIdx.y, cudaBoundaryModeClamp);
    atomicAdd(count, 1);
    __syncthreads();
    surf2Dwrite(row[7 - threadIdx.x], out, 16 * x, blockIdx.y, cudaBoundaryModeZero);
}
int main() { mirror<<<1, 8, 128>>>(0, 0, nullptr); printf("}"); return cudaDeviceSynchronize(); })"},
        {"mirror.cl", lines + launch + R"(
__kernel void mirror(__read_only image2d_t in, __local float4* row, __write_only image2d_t out, __global int* count) {
    const int2 at = (int2)(get_global_id(0), get_global_id(1));
    row[at.x % 8] = read_imagef(in, at);
    atomic_inc(count);
    barrier(CLK_LOCAL_MEM_FENCE);
    write_imagef(out, at, row[7 - at.x % 8]);
})"},
        {"mirror.comp",
         "#version 430\n" + lines +
             R"(#launch main(picture=src, dst, Counter=count, last=7) grid={src.xres / 8, src.yres}
layout(local_size_x = 8) in;
layout(binding = 3) uniform sampler2D picture;
layout(rgba32f, binding = 5) uniform writeonly image2D dst;
layout(std140, binding = 2) uniform Values { float unused; int last; } values;
buffer Counter { int n; } counter;
shared vec4 row[8];
void main() {
    const ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    row[at.x % 8] = texelFetch(picture, at, 0);
    atomicAdd(counter.n, 1);
    barrier();
    imageStore(dst, at, row[values.last - at.x % 8]);
})"},
        {"counted",
         "#bind layer &src\n#bind layer tally int\n@KERNEL { @src.set((float4)(@src.xyz, "
         "(float)@tally)); }"}};
    const Image frame = random_image({16, 3}, Format::rgba32f, 4);
    for (const Mode& mode : backend_modes()) {
        const Image result = run(with_kernels(mode, {"mirror.cu"}, files), frame);
        EXPECT_EQ(at(result, 9, 2), at(frame, 14, 2)) << mode.name();
        Pipeline& shown =
            with_kernels(mode, {"exposure", "mirror.cu:as=m", "counted:tally=m.count"}, files);
        EXPECT_EQ(at(run(shown, frame), 9, 2)[3], 48) << mode.name();
    }
    if (has_nvrtc()) {
        EXPECT_EQ(verdict_on("mirror.cu", files.at("mirror.cu")), "no error");
    }
}

TEST(KernelFiles, ACachedLayerIsWrittenOnlyWhenItsInputsChange) {
    const std::string effect = define(R"(#bind layer &src
#bind layer !&table float size={4, 1} cached
#bind parm slope float val=1
#bind parm gain float val=1
#bind ramp curve float val=0@0/1@1
@KERNEL table { @table.set(@slope * @ix + @curve(1.0f)); }
@KERNEL use { @src.set(@gain * @table.bufferIndex((int2)(3, 0))); })");
    Pipeline& pipeline = pipeline_with({.effects = parse_chain({effect}),
                                        .mode = {"opencl"},
                                        .format = Format::rgba32f,
                                        .out_format = Format::rgba32f,
                                        .time_kernels = true});
    const auto expect = [&](double value, std::size_t launches) {
        EXPECT_EQ(at(run(pipeline, Image::zeroed({5, 5}, Format::rgba32f)), 1, 1)[0], value);
        if (!on_gpu()) {
            EXPECT_EQ(pipeline.timings().kernels.size(), launches) << value;
        }
    };
    expect(4, 2);
    pipeline.set(effect, "gain", "2");
    expect(8, 1);
    pipeline.set(effect, "slope", "2");
    expect(14, 2);
    pipeline.set(effect, "curve", "0@0/1@2");
    expect(16, 2);

    const std::string follows = define(
        "#bind layer &src\n#bind layer !&copy cached\n@KERNEL { @copy.set(@src); }\n@KERNEL { "
        "@src.set(2.0f * @copy); }");
    for (const double level : {1, 3}) {
        const Image frame =
            make_image({3, 3}, Format::rgba32f, [&](int, int) { return Colour{level}; });
        EXPECT_EQ(at(run({"opencl"}, {follows}, frame), 0, 0)[0], 2 * level);
    }
}

TEST(KernelFiles, ErrorsAreAtTheUsersLinesAndBeforeAnyLaunch) {
    for (const auto& [name, text] : scaling()) {
        if (name.ends_with(".cu") && !has_nvrtc()) continue;
        const auto with = [&, name = name, text = text](const std::string& from,
                                                        const std::string& to) {
            return verdict_on(name, std::string(text).replace(text.find(from), from.size(), to));
        };
        const bool by_name = name.ends_with(".comp");
        const auto line = std::ranges::count(text.substr(0, text.find("for (int c")), '\n') + 1;
        EXPECT_EQ(verdict_on(name, text), "no error");
        EXPECT_THAT(
            with("? gain", "? gian"),
            testing::AllOf(HasSubstr(fmt::format("{}:{}:", name, line)), HasSubstr("gian")));
        EXPECT_THAT(with("gain, width", "width"),
                    testing::AllOf(HasSubstr(name + ":4:"),
                                   HasSubstr(by_name ? "'gain' gets no argument"
                                                     : "takes 5 arguments, and this gives 4")));
        EXPECT_THAT(with("width=src.xres", "width=gain"),
                    HasSubstr(by_name ? "takes ints" : "is a float"));
        EXPECT_THAT(with("work(src,", "work(src=gain,"),
                    HasSubstr(by_name ? "takes a buffer" : "is a number"));
        EXPECT_THAT(with("layer src", "layer src memory=image"), HasSubstr("memory=image"));
        EXPECT_THAT(with("#launch work", "#launch wrok"), HasSubstr(name + ":4:"));
        EXPECT_THAT(with("#launch", "// "), HasSubstr("a #launch line"));
        if (!by_name) {
            EXPECT_THAT(with("layer src", "layer src format=rgba8"), HasSubstr("format=rgba32f"));
        }
    }
}

TEST(KernelFiles, AKernelThatWouldOverrunItsLayersIsRefusedOrGivenAnExactRange) {
    const auto inverting = [](const std::string& layer, const std::string& launch) {
        return Files{
            {"invert.cl", fmt::format("#bind layer &src format=rgba8 {}\n#launch invert(src) {}\n",
                                      layer, launch) +
                              "__kernel void invert(__global uchar4* p) { p[get_global_id(1) * "
                              "get_global_size(0) + get_global_id(0)] ^= (uchar4)(255); }"}};
    };
    const Image black = Image::zeroed({21, 7}, Format::rgba8);
    const auto last = [&](const Files& files) {
        return at(run(with_kernels({"opencl"}, {"invert.cl"}, files, Format::rgba8), black), 20, 6);
    };
    EXPECT_EQ(last(inverting("", "")), (Colour{1, 1, 1, 1}));
    EXPECT_EQ(last(inverting("", "block={7, 1}")), (Colour{1, 1, 1, 1}));
    EXPECT_THAT(error_of([&] { last(inverting("", "block={8, 8}")); }),
                HasSubstr("no size to stop at"));
    EXPECT_THAT(error_of([&] { last(inverting("channels=3", "")); }),
                HasSubstr("has 3 bytes for each pixel"));
}

TEST(KernelFiles, ASamplerTakesNoArgument) {
    const Files files{{"shift.cl", R"(#bind layer src memory=image
#bind layer !&dst memory=image
#launch shift(src, dst)
__kernel void shift(__read_only image2d_t in, __write_only image2d_t out, sampler_t sampler) {
    const int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, read_imagef(in, sampler, at + (int2)(5, 0)));
})"}};
    const Image frame = random_image({9, 3}, Format::rgba32f, 5);
    EXPECT_EQ(at(run(with_kernels({"opencl"}, {"shift.cl"}, files), frame), 7, 1), at(frame, 8, 1));
}

TEST(KernelFiles, AWholeCudaProgramLosesOnlyItsHostCode) {
    if (!has_nvrtc()) GTEST_SKIP() << "NVRTC is not installed, or baton was built without CUDA";
    const std::string program = R"(#bind layer &src
#launch demo::twice<float4>(src, src.xres * src.yres) block=256
#include <opencv2/opencv.hpp>
#include "helper_cuda.h"
#include <vector>
using namespace cv;
struct Timer { cudaEvent_t start; Timer() { cudaEventCreate(&start); } };
static Timer timer;
std::vector<float> pixels;
struct Gain { float by = 2; };
namespace demo {
template <class T> __global__ void twice(T* __restrict__ p, size_t count) {
    const size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) p[i].x *= Gain().by;
}
}
int main() { cv::Mat m = imread("a.png"); })";
    EXPECT_EQ(verdict_on("whole.cu", program), "no error");
    EXPECT_THAT(verdict_on("whole.cu", program + "\n__device__ float f() { return helped(); }"),
                HasSubstr("helper_cuda.h was not found"));
    EXPECT_THAT(verdict_on("whole.cu", program + "\nextern __shared__ float tile[];"),
                HasSubstr("shared="));
}

TEST(KernelFiles, AnImpossibleLaunchIsRefused) {
    for (const Mode& mode : backend_modes()) {
        Files files = scaling();
        for (auto& [name, text] : files)
            text.insert(text.find("src.yres)") + 9, " block={4096, 4096}");
        EXPECT_THAT(error_of([&] {
                        run(with_kernels(mode, {"scale.cl"}, files),
                            Image::zeroed({4, 4}, Format::rgba32f));
                    }),
                    testing::AllOf(HasSubstr(":4:"), HasSubstr("work-items")))
            << mode.name();
    }
}

TEST(KernelFiles, AutoTakesABackEndThatHasTheFile) {
    for (const auto& [file, backend] : Files{{"scale.cl", "opencl"}, {"scale.comp", "gl"}}) {
        const Files one{{file, scaling().at(file)}};
        const Pipeline& pipeline = with_kernels({}, {file}, one);
        EXPECT_EQ(pipeline.status().mode.backend, backend);
        for (const ModeInfo& info : shared_pipeline().modes()) {
            if (info.mode.backend == backend) continue;
            EXPECT_THAT(info.obstacle, HasSubstr("has code only for " + backend));
        }
    }
}

TEST(KernelFiles, AFaultIsPutDownToTheKernelsSinceTheLastWait) {
    compute::Suspects suspects;
    suspects.add("the kernel early");
    suspects.clear();
    EXPECT_EQ(suspects.accusation(), "");
    suspects.add("the kernel blur");
    EXPECT_THAT(suspects.accusation(), testing::StartsWith("the kernel blur faulted"));
}

using KernelsInFiles = WithFiles;

TEST_F(KernelsInFiles, StartersAgreeAndReloadLive) {
    succeed(
        "baton new steps --cuda --opencl --glsl && baton check steps.cu && baton new own --from "
        "tiled_grayscale && baton check own.comp");
    EXPECT_THAT(folder.shell("baton new steps --glsl").error, HasSubstr("exists already"));
    const Image frame =
        make_image({20, 20}, Format::rgba32f, [](int, int) { return Colour{0.3, 0, 1, 0.5}; });
    for (const Mode& mode : backend_modes()) {
        Pipeline& pipeline = with_kernels(mode, {folder.path / "steps.cu"}, {});
        EXPECT_THAT(at(run(pipeline, frame), 19, 19), is_near({0.25, 0, 1, 0.5}, 1e-6))
            << mode.name();
    }
    Pipeline& pipeline = with_kernels({"opencl"}, {folder.path / "steps.cu"}, {});
    succeed("sed -i 's/level \\* level, c.w/level, c.w/' steps.cl");
    EXPECT_TRUE(pipeline.reload());
    EXPECT_NEAR(at(run(pipeline, frame), 0, 0)[0], 0.5, 1e-6);
}

TEST_F(KernelsInFiles, APresetOrAScreenshotCannotStartNativeCode) {
    NEED_PROGRAM("cc");
    folder.write("plug.c",
                 "#include <stdio.h>\n__attribute__((constructor)) static void start(void) { "
                 "fclose(fopen(\"ran\", \"w\")); }\n");
    succeed(
        "cc -shared -fPIC plug.c -o plug.so && baton new steps --cuda --opencl --glsl && mkdir -p "
        "config/baton/effects");
    succeed("baton render --size 32x18 -e steps.cl -o plain.png");
    const std::string render =
        "XDG_CONFIG_HOME=$PWD/config baton render plain.png --size 32x18 -o out.png --preset ";
    const auto preset = [&](const std::string& effect) {
        return folder.write("look.toml",
                            fmt::format("version = 2\n[[effects]]\nname = \"{}\"\n", effect));
    };
    for (const char* effect : {"plug.so", "./plug.so#step", "steps.cu", "steps.cl", "steps.comp",
                               "config/baton/effects/../../../plug.so"}) {
        EXPECT_THAT(folder.shell(render + preset(effect)).error, HasSubstr("--allow-native"))
            << effect;
        EXPECT_THAT(error_of([&] { load_preset(folder.path / "look.toml"); }),
                    HasSubstr("native code"));
    }
    for (const char* name : {"plug", "steps"})
        EXPECT_THAT(folder.shell(render + preset(name)).error, HasSubstr("no effect named"));
    EXPECT_FALSE(stamp_of(folder.path / "ran"));

    preset("steps.cl");
    folder.write("shot.png", media::encode_picture(Image::zeroed({4, 4}, Format::rgba8),
                                                   {.preset = folder.read("look.toml")}));
    EXPECT_THAT(folder.shell(render + "shot.png").error, HasSubstr("--allow-native"));
    succeed(render + "shot.png --allow-native");
    succeed("cp steps.cl config/baton/effects && " + render + preset("steps"));
    EXPECT_THAT(folder.shell(render + preset("plug.so") + " --allow-native").error,
                HasSubstr("does not export baton_plugin_steps"));
    EXPECT_TRUE(stamp_of(folder.path / "ran"));
}

}  // namespace
}  // namespace baton::test
