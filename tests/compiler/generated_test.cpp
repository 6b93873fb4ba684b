// Generated programs give the same result through baton as they do given straight to OpenCL.
// BATON_TEST_SEEDS=FIRST:COUNT runs others than the usual few.
#include <fmt/ranges.h>

#include "compiler/effect/resolve.hpp"
#include "core/text.hpp"
#include "device/opencl/api.hpp"
#include "support/generator.hpp"
#include "support/host_cuda.hpp"
#include "support/internals.hpp"

namespace baton::test {
namespace {

namespace cl = backends::opencl;

constexpr int batch = 4;
/// A row is a pixel. Row 0 is also given as a parameter, and the host works out what depends only
/// on that.
constexpr std::array<std::array<float, 4>, 4> inputs{
    {{3, -7.25, 100, 0.5}, {0, 1, -1, 255}, {-40000, 12.75, 6, -2.5}, {9, 1e6, 33, -128}}};

cl_device_id first_device() {
    std::array<cl_platform_id, 16> platforms{};
    clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
    for (cl_platform_id platform : platforms) {
        cl_device_id device = nullptr;
        if (platform != nullptr &&
            clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) == CL_SUCCESS)
            return device;
    }
    throw std::runtime_error("there is no OpenCL device");
}

/// By program, then by row.
std::vector<std::uint32_t> oracle(const std::string& functions) {
    cl_device_id device = first_device();
    const cl::Context context(
        cl::checked("clCreateContext", clCreateContext, nullptr, 1, &device, nullptr, nullptr));
    const cl::Queue queue(
        cl::checked("clCreateCommandQueue", clCreateCommandQueue, context.get(), device, 0));
    const std::string source = fmt::format(
        "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\ntypedef float4 mat2; typedef float3 "
        "mat3[3];\n"
        "{}kernel void all_of_them(global uint* out, float16 in) {{ const int i = "
        "get_global_id(0); "
        "const float4 rows[4] = {{in.lo.lo, in.lo.hi, in.hi.lo, in.hi.hi}}; out[i] = run(i / 4, "
        "rows[i % 4], rows[0]); }}",
        functions);
    const char* text = source.c_str();
    const cl::ProgramHandle program(cl::checked(
        "clCreateProgramWithSource", clCreateProgramWithSource, context.get(), 1, &text, nullptr));
    if (clBuildProgram(program.get(), 1, &device, "-w -cl-std=CL1.2", nullptr, nullptr) !=
        CL_SUCCESS) {
        std::string log(1 << 20, '\0');
        clGetProgramBuildInfo(program.get(), device, CL_PROGRAM_BUILD_LOG, log.size(), log.data(),
                              nullptr);
        throw std::runtime_error(log);
    }
    const cl::Kernel kernel(
        cl::checked("clCreateKernel", clCreateKernel, program.get(), "all_of_them"));
    std::vector<std::uint32_t> hashes(batch * inputs.size());
    const std::size_t count = hashes.size();
    const std::size_t one = 1;
    const cl::Mem out(cl::checked("clCreateBuffer", clCreateBuffer, context.get(),
                                  CL_MEM_WRITE_ONLY, count * 4, nullptr));
    cl_mem handle = out.get();
    cl::check(clSetKernelArg(kernel.get(), 0, sizeof(void*), static_cast<const void*>(&handle)),
              "clSetKernelArg");
    cl::check(clSetKernelArg(kernel.get(), 1, sizeof inputs, inputs.data()), "clSetKernelArg");
    cl::check(clEnqueueNDRangeKernel(queue.get(), kernel.get(), 1, nullptr, &count, &one, 0,
                                     nullptr, nullptr),
              "launch");
    cl::check(clEnqueueReadBuffer(queue.get(), handle, CL_TRUE, 0, count * 4, hashes.data(), 0,
                                  nullptr, nullptr),
              "read");
    return hashes;
}

/// The programs from `first`, and `run(i, v, w)` to choose among them.
std::string functions_from(unsigned first) {
    std::string programs;
    std::string choices;
    for (int i = 0; i < batch; ++i) {
        programs += generated_program(first + i);
        choices += fmt::format("if (i == {}) return program_{}(v, w);\n", i, first + i);
    }
    return programs + "uint run(int i, float4 v, float4 w) {\n" + choices + "return 0;\n}\n";
}

std::string effect_of(const std::string& functions) {
    std::string text = fmt::format(
        "#bind layer src\n#bind layer !&dst\n#bind parm given float4 val={{{}}}\n{}"
        "@KERNEL {{\nconst uint hash = run(@ix, @src, @given);\nuint hoisted = 0;\n",
        fmt::join(inputs[0], ", "), functions);
    for (int i = 0; i < batch; ++i)
        text += fmt::format("if (@ix == {0}) hoisted = run({0}, @given, @given);\n", i);
    return text +
           "@dst.set((float4)(hash >> 16, hash & 0xffff, hoisted >> 16, hoisted & 0xffff));\n}\n";
}

/// The first and the end of those that BATON_TEST_SEEDS names, or else of `usual`.
std::pair<unsigned, unsigned> seeds_or(const char* usual) {
    const char* named = std::getenv("BATON_TEST_SEEDS");
    const std::vector<std::string_view> range = split(named == nullptr ? usual : named, ':');
    const auto from = static_cast<unsigned>(to_integer(range.at(0)).value_or(0));
    return {from, from + static_cast<unsigned>(to_integer(range.at(1)).value_or(batch))};
}

// It needs no driver, so it can try far more programs than the next test can.
TEST(Generated, ProgramsArePlannedAndPrintedForEveryKindOfDevice) {
    const auto [from, end] = seeds_or("0:200");
    for (unsigned seed = from; seed < end; ++seed) {
        effect::Library library;
        library.define("own",
                       fmt::format("#bind layer src\n#bind layer !&dst\n#bind parm given float4\n{}"
                                   "@KERNEL {{ @dst.set((float4)(program_{}(@src, @given))); }}",
                                   generated_program(seed), seed));
        const std::string error = error_of([&] {
            const auto steps = effect::resolve(library, {{"own"}}, effect::Library::Kind::effects);
            const auto print = [&](const plan::Target& target, std::string_view language) {
                runtime::print_kernels(plan::plan_pixels({.graph = steps, .target = target}),
                                       language);
            };
            print({}, seed % 2 == 0 ? "cuda" : "opencl");
            print({.gl = GlLimits{}}, "gl");
            print({.cpu = true, .lanes = 8}, "opencl");
        });
        EXPECT_EQ(error, "no error") << "seed " << seed;
    }
}

TEST(Generated, ProgramsAgreeWithTheSameSourceGivenStraightToOpenCL) {
    const auto [from, end] = seeds_or("16:16");
    const Image in = make_image({batch, inputs.size()}, Format::rgba32f, [](int, int y) {
        return Colour{inputs.at(y)[0], inputs.at(y)[1], inputs.at(y)[2], inputs.at(y)[3]};
    });
    // A test of its own says so if the program is missing.
    const bool validates = Folder().shell("command -v glslangValidator").status == 0;
    for (unsigned first = from; first < end; first += batch) {
        const std::string functions = functions_from(first);
        const std::vector<std::uint32_t> wanted = oracle(functions);
        std::map<std::string, Image> results;
        const std::string error = error_of([&] {
            for (const Mode& mode : backend_modes()) {
                Pipeline& pipeline = pipeline_with({.effects = {{define(effect_of(functions))}},
                                                    .mode = mode,
                                                    .format = in.format,
                                                    .out_format = in.format});
                results[mode.backend] = run(pipeline, in);
                if (mode.backend != "gl" || !validates) continue;
                EXPECT_EQ(glsl_faults(executor_of(pipeline).effects().plan()), "") << first;
            }
            if (has_host_compiler())
                results["CUDA on the host"] = run_cuda_on_host(effect_of(functions), in);
        });
        EXPECT_EQ(error, "no error") << "seeds from " << first;
        for (const auto& [where, out] : results) {
            for (int i = 0; i < std::ssize(wanted); ++i) {
                const Colour c = at(out, i / 4, i % 4);
                EXPECT_EQ(c[0] * 65536 + c[1], wanted[i])
                    << "seed " << first + i / 4 << " under " << where;
                if (i % 4 != 0) continue;
                EXPECT_EQ(c[2] * 65536 + c[3], wanted[i])
                    << "seed " << first + i / 4 << ", hoisted, under " << where;
            }
        }
    }
}

}  // namespace
}  // namespace baton::test
