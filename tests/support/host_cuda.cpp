#include "support/host_cuda.hpp"

#include <dlfcn.h>

#include "core/text.hpp"
#include "runtime/exec/compiler.hpp"
#include "support/internals.hpp"

namespace baton::test {
namespace {

/// Stands in for NVRTC's built-in headers and for cuda/prelude.cuh.
constexpr std::string_view device_library = R"cpp(
#include <math.h>
#include <string.h>
#include <utility>
#define __forceinline__ inline
#define __global__
#define __device__
#define __launch_bounds__(...)
    static struct {
        unsigned x, y;
    } threadIdx, blockIdx;
#define rsqrtf(x) sqrtf(1 / (x))
#define sinpif(x) sin(M_PI*(x))
#define cospif(x) cos(M_PI*(x))
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log10f log10f
#define bt_exp2 exp2f
#define bt_log2 log2f
#define bt_sqrt sqrtf
#define bt_rsqrt rsqrtf
#define bt_fabs fabsf
#define bt_recip(x) (1 / (x))
#define __popc __builtin_popcount
#define __popcll __builtin_popcountl
    static int __clz(int x) {
        return x ? __builtin_clz(x) : 32;
    }
    static int __clzll(long x) {
        return x ? __builtin_clzl(x) : 64;
    }
    static int __mulhi(int a, int b) {
        return (long)a * b >> 32;
    }
    static unsigned __umulhi(unsigned a, unsigned b) {
        return (unsigned long)a * b >> 32;
    }
    static long __mul64hi(long a, long b) {
        return (__int128)a * b >> 64;
    }
    static unsigned long __umul64hi(unsigned long a, unsigned long b) {
        return (unsigned __int128)a * b >> 64;
    }
    static void atomicMax(unsigned* to, unsigned x) {
        if (x > *to) *to = x;
    }

    template <class Values, class... Memory, size_t... i>
    void launch(void (*kernel)(Values, Memory*...), void** given, std::index_sequence<i...>) {
        Values values;
        memcpy(&values, given[0], sizeof values);
        kernel(values, static_cast<Memory*>(given[i + 1])...);
    }
)cpp";

}  // namespace

bool has_host_compiler() {
    return Folder().shell("command -v c++").status == 0;
}

Image run_cuda_on_host(const std::string& effect, const Image& input) {
    effect::Library library;
    library.define("host", effect);
    const std::vector steps{effect::instantiate(library.load("host"))};
    const plan::Plan plan = plan::plan_pixels({.graph = steps,
                                               .schedule = {.tiles = false, .block = {256, 1}},
                                               .format = Format::rgba32f,
                                               .out_format = Format::rgba32f});
    const plan::Kernel& kernel = plan.kernels.at(0);
    const emit::Module printed = runtime::print_kernels(plan, "cuda");
    const Folder folder;
    folder.write("kernel.cpp",
                 fmt::format("{}{}{}extern \"C\" void item(void** given, int x, int y, int i) {{ "
                             "blockIdx.x = x; blockIdx.y = y; threadIdx.x = i; "
                             "launch(cl::{}, given, std::make_index_sequence<{}>()); }}\n",
                             device_library, embedded("cuda/types.cuh"),
                             printed.text.substr(printed.prelude_bytes), kernel.name,
                             kernel.arguments.size()));
    const Folder::Outcome built =
        folder.shell("c++ -std=c++17 -w -shared -fPIC kernel.cpp -o kernel.so");
    if (built.status != 0) throw std::runtime_error(built.error.substr(0, 4000));
    const Handle<void*, dlclose> loaded(dlopen((folder.path / "kernel.so").c_str(), RTLD_NOW));
    if (loaded.get() == nullptr) throw std::runtime_error(dlerror());
    auto* item =
        reinterpret_cast<void (*)(const void**, int, int, int)>(dlsym(loaded.get(), "item"));

    plan::FieldValues values;
    values.update(plan, kernel, {.steps = steps, .frame = input.size});
    std::vector<std::byte> fields = values.bytes();
    Image result = Image::zeroed(input.size, Format::rgba32f);
    std::uint32_t overrun = 0;
    std::vector<const void*> given{fields.data()};
    for (const plan::Argument& argument : kernel.arguments) {
        using Role = plan::Resource::Role;
        const plan::Resource& resource = plan.resources[argument.resource];
        if (resource.role == Role::frame) given.push_back(input.pixels.data());
        if (resource.role == Role::result) given.push_back(result.pixels.data());
        if (resource.role == Role::overrun) given.push_back(&overrun);
        if (resource.role == Role::table)
            given.push_back(steps[0].tables.at(resource.binding)->data());
    }
    if (given.size() != kernel.arguments.size() + 1 || plan.kernels.size() != 1)
        throw std::runtime_error("the effect is not one kernel from the frame to the result");
    for (int y = 0; y * kernel.block.height < input.size.height; ++y) {
        for (int x = 0; x * kernel.block.width < input.size.width; ++x) {
            for (int i = 0; i < kernel.items; ++i) item(given.data(), x, y, i);
        }
    }
    EXPECT_EQ(overrun, 0U);
    return result;
}

}  // namespace baton::test
