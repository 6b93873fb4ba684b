// One expression: fused, one kernel for each operator, and in Eigen on one core.
#include <Eigen/Core>

#include "baton/expression.hpp"
#include "core/error.hpp"
#include "tools/bench/measure.hpp"

namespace baton::bench {

void time_expressions(const Setup& setup) {
    const std::string work = "clamp(a * gain + b * mask, 0, 1), rgba32f";
    constexpr float gain = 0.05F;
    std::array<Image, 4> images;
    for (unsigned i = 0; i < images.size(); ++i)
        images[i] = random_image(setup.size, Format::rgba32f, i);
    const auto view = [&](std::size_t i) {
        return Eigen::Map<Eigen::ArrayXf>(reinterpret_cast<float*>(images[i].pixels.data()),
                                          static_cast<Eigen::Index>(4 * setup.size.area()));
    };
    attempt(setup, {"expressions", work, "Eigen, one core"}, [&](Row& row) {
        measure(
            row, [&](int) { view(3) = (view(0) * gain + view(1) * view(2)).max(0.0F).min(1.0F); },
            [] {});
    });
    for (const std::string& backend : backends_of(setup)) {
        for (const bool fuse : {true, false}) {
            attempt(
                setup, {"expressions", work, backend + (fuse ? ", fused" : ", unfused")},
                [&](Row& row) {
                    const Workspace workspace(
                        {.mode = {backend}, .device = setup.device, .schedule = {.fuse = fuse}});
                    const Array a(workspace, images[0]);
                    const Array b(workspace, images[1]);
                    const Array mask(workspace, images[2]);
                    Array out(workspace, setup.size);
                    measure(
                        row, [&](int) { out = clamp(a * gain + b * mask, 0.0F, 1.0F); },
                        [&] { workspace.finish(); });
                    row.figures["launches"] = workspace.last_launches();
                    expect_close(out.read(), images[3], 1e-5, "Eigen");
                });
        }
    }
}

}  // namespace baton::bench
