// From the user's chain to the graph that runs. Each rewrite adds nodes whose effects are in
// cl/runtime/, and those fuse like any other.
#pragma once

#include <map>
#include <string>

#include "compiler/effect/library.hpp"

namespace baton::runtime {

using effect::Edge;
using effect::EffectGraph;

/// All that the caller can give with each frame. Each description names its space.
std::map<std::string, InputLayer> inputs_of(const Settings& settings);

/// The enabled effects, after every rewrite.
EffectGraph graph_of(const Settings& settings, effect::Library& library);

/// A node for each enabled step, and one more for each that is mixed. `outside` has the names of
/// the layers that are there to be read.
EffectGraph link_steps(const Chain& chain, int iterations, const std::set<std::string>& outside,
                       effect::Library& library);

/// The descriptions of the pictures and inputs that hold colour, by name.
using ColourLayers = std::map<std::string, ImageDescription>;

/// Converts between straight and premultiplied alpha, only where neighbours want it differently.
void convert_alpha(EffectGraph& graph, const Settings& settings, const ColourLayers& layers,
                   effect::Library& library);

/// Converts the frame and the layers to what effects work on, and the output to the result's form.
void convert_colour(EffectGraph& graph, const Settings& settings, const ColourLayers& layers,
                    effect::Library& library);

/// A node with the effect cl/runtime/NAME.cl, and these values. A choice is given by its index.
effect::Instance helper_node(effect::Library& library, const std::string& name,
                             const std::map<std::string, effect::Numbers>& values = {});

}  // namespace baton::runtime
