#include "compiler/plan/assign_memory.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/plan/placement.hpp"
#include "core/format.hpp"

namespace baton::plan {
namespace {

using Role = Resource::Role;

bool reads_frame_only_in_place(const Fusion& fusion, const Graph& graph) {
    return std::ranges::none_of(fusion.phases, [&](const Phase& phase) {
        const bool elsewhere = phase.kind == Phase::Kind::sampled || phase.margin != Size{};
        return phase.group + 1 == std::ssize(fusion.groups) && elsewhere &&
               std::ranges::any_of(phase.loads, [&](ValueId value) {
                   const auto& resource = graph.values[value].resource;
                   return resource && resource->role == Role::frame;
               });
    });
}

/// A loop over taps is bound by its instructions, of which a texture needs fewer. Other reads, and
/// those of 16 bytes, come faster from a buffer.
bool gains_from_texture(const Graph& graph, ValueId id) {
    for (int s = 0; s < graph.stages.size(); ++s) {
        const Stage& stage = graph.stages[StageId{s}];
        for (const Input& input : stage.inputs) {
            if (input.value == id && input.access == Input::Access::free && stage.keeps_loop)
                return bytes_per_pixel(graph.values[id].format) <= 8;
        }
    }
    return false;
}

Resource temporary_for(const Graph& graph, ValueId id, const PixelRequest& request) {
    const Value& value = graph.values[id];
    if (value.bins > 0)
        return {
            .format = Format::r32f, .extent = Extent::fixed({value.bins, 1}), .element_bytes = 4};
    ImageDescription format = value.format;
    format.top_row_first = value.top_row_first;
    Texture texture = value.texture;
    if (texture == Texture::none && !value.scattered && request.target.prefers_textures &&
        gains_from_texture(graph, id))
        texture = usual_texture(value.format, value.extent, request);
    return {.format = format,
            .extent = value.extent,
            .element_bytes = bytes_per_pixel(value.format),
            .texture = texture};
}

/// For each value in memory, the last kernel that reads it. What an iteration reads must last until
/// the end of the loop.
std::map<ValueId, int> last_readers(const Fusion& fusion, const Graph& graph) {
    std::map<ValueId, int> last;
    for (const Phase& phase : fusion.phases) {
        const Round round = fusion.groups[phase.group].round;
        for (const ValueId id : phase.loads) {
            const Value& value = graph.values[id];
            const bool outlasts = round.kind == Round::Kind::middle &&
                                  value.kind == Value::Kind::computed &&
                                  graph.stages[value.stage].round != round;
            int group = phase.group;
            while (outlasts && fusion.groups[group].round == round) ++group;
            last[id] = std::max(last[id], group);
        }
    }
    return last;
}

std::vector<std::reference_wrapper<Output>> stored_by(Fusion& fusion, int group) {
    std::vector<std::reference_wrapper<Output>> outputs;
    for (Phase& phase : fusion.phases) {
        if (phase.group != group) continue;
        outputs.insert(outputs.end(),
                       phase.outputs.begin() + (phase.kind == Phase::Kind::root ? 0 : 1),
                       phase.outputs.end());
    }
    return outputs;
}

}  // namespace

void assign_memory(Fusion& fusion, const Graph& graph, const PixelRequest& request,
                   std::vector<Resource>& resources) {
    std::map<ValueId, int> last_reader = last_readers(fusion, graph);
    for (const auto& [id, group] : last_reader) {
        if (const auto& resource = graph.values[id].resource)
            fusion.resource_of[id] = add_resource(resources, *resource);
    }
    const Extent& extent = graph.values[graph.result].extent;
    fusion.in_place = request.schedule.in_place && request.format && !graph.is_result_stored() &&
                      *request.format == request.out_format.storage && extent == Extent{} &&
                      reads_frame_only_in_place(fusion, graph);
    const Resource result{.role = fusion.in_place ? Role::frame : Role::result,
                          .name = fusion.in_place ? "frame" : "result",
                          .format = request.out_format,
                          .extent = extent,
                          .element_bytes = PixelLayout(request.out_format).bytes()};
    std::map<int, int> busy_until;
    for (int g = 0; g < std::ssize(fusion.groups); ++g) {
        for (Output& output : stored_by(fusion, g)) {
            const Value& value = graph.values[output.value];
            Resource wanted =
                output.is_result
                    ? result
                    : value.resource.value_or(temporary_for(graph, output.value, request));
            if (wanted.role == Role::temporary) {
                const auto idle = std::ranges::find_if(busy_until, [&](const auto& entry) {
                    const Resource& known = resources[entry.first];
                    return entry.second < g && known.format == wanted.format &&
                           known.extent == wanted.extent && known.texture == wanted.texture;
                });
                wanted.name = idle != busy_until.end()
                                  ? resources[idle->first].name
                                  : fmt::format("temporary {}", busy_until.size());
            }
            output.resource = add_resource(resources, wanted);
            if (!output.is_result) fusion.resource_of[output.value] = output.resource;
            if (wanted.role == Role::temporary)
                busy_until[output.resource] = std::max(g, last_reader[output.value]);
        }
    }
}

}  // namespace baton::plan
