// mpv's user shaders as effects. Several in a row are one effect, since they share their textures
// and their hooks run in the player's order.
#pragma once

#include "compiler/effect/graph.hpp"

namespace baton::effect {

/// The effect for those steps, of which it takes the last one's place. Its bindings begin as that
/// step's do. `key_of_run` tells apart the effects that this may give for the same files.
Effect effect_of_run(std::span<const Instance> steps);
std::string key_of_run(std::span<const Instance> steps);
/// Gives the last step that effect, with the values of all. The others then only hold their values.
void join_run(std::span<Instance> steps, std::shared_ptr<const Effect> joined,
              const std::vector<std::shared_ptr<const Effect>>& idle);
/// The step's parameters, with no code.
Effect idle_twin(const Effect& effect);

/// The parameters through which baton describes a clip's own planes to an effect that hooks them.
/// The first two are matrices: from the stored numbers to YCbCr, and from that to RGB. The third
/// has the pixels of one sample of chroma, and its siting.
constexpr std::array<std::string_view, 3> plane_parameters{"planes.from", "planes.to",
                                                           "planes.chroma"};

}  // namespace baton::effect
