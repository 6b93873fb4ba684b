// Fuzzes an effect's whole way from text to every target's source. Only a baton::Error may come
// out.
#include <algorithm>
#include <cstdint>

#include "compiler/emit/emit.hpp"
#include "compiler/plan/plan.hpp"
#include "core/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace baton;
    try {
        effect::Library library;
        library.define("fuzz", {data, data + size});
        const std::vector steps{effect::instantiate(library.load("fuzz"))};
        const plan::Plan plan =
            steps[0].effect->is_deformer
                ? plan::plan_points(
                      {.steps = steps, .attributes = {{"P", 3}, {"N", 3}}, .has_faces = true})
                : plan::plan_pixels({.graph = steps,
                                     .inputs = {{"depth", {Format::r32f}}},
                                     .keep_unused = size % 2 == 0});
        emit::opencl(plan.entries, {});
        emit::cuda(plan.entries);
        const GlLimits roomy{1000, 1000, 1000};
        if (std::ranges::all_of(plan.entries, [&](const auto& entry) {
                return emit::units_of(entry, roomy).has_value();
            }))
            emit::glsl(plan.entries, {.gl = roomy});
        const effect::CameraValues camera{};
        std::vector<std::byte> fields;
        for (const plan::Kernel& kernel : plan.kernels)
            plan::FieldValues().update(plan, kernel,
                                       {.steps = steps, .frame = {64, 48}, .camera = &camera});
    } catch (const Error&) {
        return 0;
    }
    return 0;
}
