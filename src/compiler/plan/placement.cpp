#include "compiler/plan/placement.hpp"

#include "compiler/passes/footprint.hpp"
#include "core/format.hpp"

#include <algorithm>

namespace baton::plan {
namespace {

using Role = Resource::Role;

bool comes_with_frame(const Resource& resource) {
    return resource.role == Role::frame || resource.role == Role::input;
}

bool is_callers_memory(const Resource& resource, const PixelRequest& request) {
    return comes_with_frame(resource) ? request.from_memory
                                      : resource.role == Role::result && request.to_memory;
}

bool is_lent_by_route(const Resource& resource, const PixelRequest& request) {
    return (comes_with_frame(resource) || resource.role == Role::result) &&
           !is_callers_memory(resource, request);
}

template <class Test>
bool any_reader(const Graph& graph, ValueId id, const Test& test) {
    for (int s = 0; s < graph.stages.size(); ++s) {
        const Stage& stage = graph.stages[StageId{s}];
        if (std::ranges::count(stage.inputs, id, &Input::value) > 0 && test(stage)) return true;
    }
    return false;
}

}  // namespace

Placement placement_of(const Resource& resource, const PixelRequest& request) {
    const bool lent = is_lent_by_route(resource, request);
    return {.is_image = (lent && request.images) || resource.texture != Texture::none,
            .flipped = resource.format.top_row_first &&
                       (is_callers_memory(resource, request) || resource.role == Role::picture ||
                        resource.role == Role::carried || resource.role == Role::temporary),
            .padded = request.padded && lent &&
                      (resource.role == Role::result || resource.extent == Extent{})};
}

Texture usual_texture(Format format, const Extent& extent, const PixelRequest& request) {
    const bool gains = request.target.prefers_textures && !extent.is_fixed();
    return gains && fits_texture(format) ? Texture::fetched : Texture::none;
}

Resource own_memory(ValueId id, const Value& value, const effect::Binding& layer) {
    const ImageDescription form = layer.format ? layer.storage() : ImageDescription(value.format);
    return {.role = Role::carried,
            .name = fmt::format("{} {} own", layer.name, static_cast<int>(id)),
            .format = form,
            .extent = value.extent,
            .element_bytes = PixelLayout(form).bytes(),
            .texture = layer.texture};
}

bool serves_as(const Resource& memory, const effect::Binding& layer, const Unit& unit,
               const PixelRequest& request) {
    // One of OpenCL's routes lends SVM pointers, and a callback is promised a cl_mem.
    if (unit.effect().callback && request.backend == "opencl" && is_lent_by_route(memory, request))
        return false;
    const ImageDescription& form = memory.format;
    return memory.texture != Texture::fetched && form.storage == layer.format &&
           form.packing == layer.packing && !form.ycbcr && form.bits == 0 &&
           placement_of(memory, request) ==
               Placement{layer.texture != Texture::none, layer.top_row_first};
}

bool can_overwrite(const Graph& graph, ValueId id, int step, Round round) {
    const Value& value = graph.values[id];
    return value.kind == Value::Kind::computed && value.step == step &&
           graph.stages[value.stage].round == round && !graph.stages[value.stage].repeats &&
           !any_reader(graph, id,
                       [&](const Stage& reader) { return !graph.block_of(reader).call; });
}

std::map<int, ValueId> merge_into_state(const Graph& graph, Stage& stage) {
    const Unit& unit = graph.units[stage.step];
    const effect::Block& block = graph.block_of(stage);
    std::map<int, ValueId> merged;
    if (block.is_opaque() || block.repeats || unit.instance->iterations > 1 ||
        unit.effect().yields_data)
        return merged;
    const auto is_twin = [&](const Value& copy, const Value& state) {
        const effect::Binding& layer = unit.binding(copy.binding);
        return !layer.state && unit.binding(state.binding).state && !layer.readable &&
               !copy.cached && copy.format == state.format && copy.space == state.space &&
               copy.texture == Texture::none &&
               passes::ends_by_setting_alike(*block.function, copy.binding, state.binding);
    };
    for (const ValueId copy : stage.outputs) {
        for (const ValueId state : stage.outputs)
            if (is_twin(graph.values[copy], graph.values[state]))
                merged[graph.values[copy].binding] = state;
    }
    std::erase_if(stage.outputs,
                  [&](ValueId id) { return merged.contains(graph.values[id].binding); });
    return merged;
}

void store_result_directly(Graph& graph, const PixelRequest& request) {
    Value& value = graph.values[graph.result];
    if (value.kind != Value::Kind::computed || value.cached) return;
    const Stage& stage = graph.stages[value.stage];
    // A route's memory may be for writing only.
    if (!graph.block_of(stage).call || stage.input(value.binding) != nullptr ||
        any_reader(graph, graph.result, [](const Stage&) { return true; }))
        return;
    const Resource result{.role = Role::result,
                          .name = "result",
                          .format = request.out_format,
                          .extent = value.extent,
                          .element_bytes = PixelLayout(request.out_format).bytes()};
    const Unit& unit = graph.units[value.step];
    const effect::Binding& layer = unit.binding(value.binding);
    const Space space = working_space(request.out_format);
    if (!layer.state && serves_as(result, layer, unit, request) && !converts(value.space, space))
        value.resource = result;
}

void settle_caching(Graph& graph, StageId first) {
    std::vector<ValueId> cached;
    bool holds = true;
    for (int s = static_cast<int>(first); s < graph.stages.size(); ++s) {
        const Stage& stage = graph.stages[StageId{s}];
        const auto is_cached = [&](ValueId id) { return graph.values[id].cached; };
        const auto is_steady = [&](const Input& input) {
            const Value& value = graph.values[input.value];
            if (value.kind == Value::Kind::computed)
                return value.cached && value.step == stage.step;
            return !value.resource || value.resource->role == Role::picture;
        };
        if (std::ranges::none_of(stage.outputs, is_cached)) continue;
        if (!std::ranges::all_of(stage.outputs, is_cached))
            error_at(graph.block_of(stage).at,
                     "a pass that writes a cached layer can write no other kind");
        cached.insert(cached.end(), stage.outputs.begin(), stage.outputs.end());
        holds &= !stage.repeats && graph.units[stage.step].instance->iterations == 1 &&
                 std::ranges::all_of(stage.inputs, is_steady);
    }
    for (const ValueId id : cached) graph.values[id].cached = holds;
}

}  // namespace baton::plan
