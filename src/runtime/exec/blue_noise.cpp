#include "runtime/exec/blue_noise.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "compiler/plan/plan.hpp"

namespace baton::runtime {
namespace {

/// The filling phase of Ulichney's void-and-cluster method: each next rank goes to the pixel that
/// is furthest from all earlier ones, as a Gaussian measures it. Integers keep that exact
/// everywhere.
std::vector<float> rank_voids() {
    constexpr int side = plan::blue_noise_side;
    constexpr int count = side * side;
    constexpr int reach = 7;
    constexpr std::int32_t taken = 1 << 30;
    std::vector<std::int32_t> crowding(count);
    // A little noise breaks the ties that would otherwise make a lattice.
    std::minstd_rand random(1);  // NOLINT(cert-msc51-cpp)
    for (std::int32_t& value : crowding) value = static_cast<std::int32_t>(random() % 16384);

    std::array<std::int32_t, 2 * reach * reach + 1> weights{};  // By the distance squared.
    for (int i = 0; i < std::ssize(weights); ++i)
        weights[i] = static_cast<std::int32_t>(1e6 * std::exp(i / -5.0));

    std::vector<float> ranks(count);
    for (int rank = 0; rank < count; ++rank) {
        // In two passes, since compilers vectorise the search for a value and not for a place.
        const auto at = static_cast<int>(std::ranges::find(crowding, std::ranges::min(crowding)) -
                                         crowding.begin());
        ranks[at] = (static_cast<float>(rank) + 0.5F) / count;
        crowding[at] += taken;
        for (int y = -reach; y <= reach; ++y) {
            for (int x = -reach; x <= reach; ++x) {
                const int neighbour = (at / side + y + side) % side * side + (at + x + side) % side;
                crowding[neighbour] += weights[x * x + y * y];
            }
        }
    }
    return ranks;
}

}  // namespace

std::span<const float> blue_noise() {
    static const std::vector<float> tile = rank_voids();
    return tile;
}

}  // namespace baton::runtime
