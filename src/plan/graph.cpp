#include "plan/graph.hpp"

#include <algorithm>
#include <cmath>

#include "core/advice.hpp"
#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"

namespace baton::plan {
namespace {

using effect::Binding;
using Role = Resource::Role;

Extent extent_of(const Binding& binding) {
    if (binding.kind == Binding::Kind::bins || binding.size.empty()) {
        return {.downscale = binding.downscale};
    }
    return {.fixed = binding.size};
}

class Builder {
public:
    explicit Builder(const PixelRequest& request) : request_(request) {}

    Graph run() {
        graph_.result =
            request_.format
                ? given({.role = Role::frame, .name = "frame", .format = *request_.format})
                : add({.kind = Value::Kind::constant, .label = "black"});
        for (const effect::Instance& instance : request_.steps) {
            add_step(instance);
            results_.push_back(graph_.result);
        }
        mark(graph_.result);
        for (int v = 0; request_.keep_unused && v < std::ssize(graph_.values); ++v) mark(v);
        return std::move(graph_);
    }

private:
    int add(Value value) {
        if (graph_.values.size() > limits::chain_stages) {
            bad_input("the chain has more than {} stages, counting iterations",
                      limits::chain_stages);
        }
        graph_.values.push_back(std::move(value));
        return static_cast<int>(graph_.values.size()) - 1;
    }

    int given(Resource resource) {
        const auto [known, fresh] = given_.try_emplace({resource.role, resource.name}, 0);
        if (!fresh) return known->second;
        resource.element_bytes = bytes_per_pixel(resource.format);
        const bool data = resource.format == Format::r32f || resource.name == "depth";
        return known->second = add({.kind = Value::Kind::given,
                                    .label = resource.name,
                                    .extent = resource.extent,
                                    .space = data ? Space::data : space_of(resource.format),
                                    .resource = resource});
    }

    /// The value that a layer from outside the effect holds, or -1.
    int outside(const effect::Instance& instance, const Binding& binding) {
        std::string name = binding.source;
        if (const auto other = instance.inputs.find(name); other != instance.inputs.end()) {
            name = other->second;
        }
        if (name == "src") return graph_.result;
        if (binding.writable) return -1;
        if (name.starts_with('#')) return results_.at(to_integer(name.substr(1)).value_or(-1));
        if (const auto picture = request_.pictures.find(name); picture != request_.pictures.end()) {
            return given({.role = Role::picture,
                          .name = name,
                          .format = picture->second.format,
                          .extent = {.picture = picture->second.frame_sized ? "" : name}});
        }
        if (name == "depth" && request_.has_depth) {
            return given({.role = Role::depth, .name = name, .format = Format::r32f});
        }
        if (name == blue_noise_name) {
            return given({.role = Role::picture,
                          .name = name,
                          .format = Format::r32f,
                          .extent = {.fixed = {blue_noise_side, blue_noise_side}}});
        }
        if (binding.optional) return -1;
        error_at(binding.at, "{} needs the layer '{}'; {}{}{}'", instance.effect->name, name,
                 name == "depth" ? "draw a scene, or " : "", advice::give_layer, name);
    }

    /// Sets every layer of the step to what it holds before the first block.
    void begin_step(const effect::Instance& instance) {
        const int step = static_cast<int>(graph_.units.size());
        std::set<int> absent;
        current_.clear();
        for (int index = 0; index < std::ssize(instance.effect->bindings); ++index) {
            const Binding& binding = instance.effect->bindings[index];
            if (binding.kind != Binding::Kind::layer) continue;
            int value = binding.state ? -1 : outside(instance, binding);
            if (value < 0 && !binding.writable) absent.insert(index);
            if (binding.state) {
                value = given({.role = Role::state_before,
                               .name = instance.identity + " " + binding.name,
                               .format = Format::rgba32f,
                               .extent = extent_of(binding),
                               .step = step,
                               .binding = index});
                graph_.values[value].space = space_;
            } else if (value < 0) {
                value = add({.kind = Value::Kind::constant,
                             .label = binding.name,
                             .extent = extent_of(binding),
                             .space = space_,
                             .step = step,
                             .binding = index});
            }
            current_[index] = value;
        }
        graph_.units.push_back(make_unit(instance, step, absent, 32));
    }

    [[nodiscard]] Size apron(const Unit& unit, const std::array<effect::Reach, 2>& radius) const {
        const auto pixels = [&](const effect::Reach& reach) {
            if (reach.parameter.empty() || !request_.schedule.bake_radius) return reach.pixels;
            const double value = unit.instance->values[unit.effect().find(reach.parameter)][0];
            return static_cast<int>(std::ceil(std::abs(value)));
        };
        return {pixels(radius[0]), pixels(radius[1])};
    }

    void add_inputs(const Unit& unit, const effect::Block& block, Value& stage) {
        for (const auto& [index, use] : block.uses) {
            const Binding& binding = unit.binding(index);
            // A pixel that the block does not set keeps its value, if the layer is readable.
            const bool kept = index == stage.binding && binding.readable && stage.bins == 0;
            if (!current_.contains(index)) continue;
            stage.sizes[index] = graph_.values[current_[index]].extent;
            if (!use.reads() && !kept) continue;
            Input input{.binding = index, .value = current_[index], .space = space_};
            const Value& source = graph_.values[input.value];
            const bool aligned = source.bins == 0 && source.extent == stage.extent;
            if (aligned && binding.radius) {
                input.apron = apron(unit, *binding.radius);
                if (use.reads_others || input.apron == Size{}) input.access = Input::Access::window;
            } else if (!aligned || use.reads_others) {
                input.access = Input::Access::free;
            }
            stage.inputs.push_back(input);
        }
    }

    /// A block that writes several layers becomes one stage for each, so that every value has one
    /// producer. The compilers drop the work that a stage's own layer does not need.
    void add_block(const Unit& unit, int index, int iteration) {
        const effect::Block& block = unit.code.blocks[index];
        std::map<int, int> next = current_;
        std::optional<Extent> grid;
        for (const auto& [written, use] : block.uses) {
            const Binding& binding = unit.binding(written);
            if (binding.kind == Binding::Kind::bins && use.reads() && !current_.contains(written)) {
                error_at(block.at, "'@{}' is read before a block has added to it", binding.name);
            }
            if (!use.writes()) continue;
            if (grid && *grid != extent_of(binding)) {
                error_at(block.at, "the layers that one block writes must have the same size");
            }
            grid = extent_of(binding);
            Value stage{.label = unit.stage_name(index),
                        .extent = *grid,
                        .space = space_,
                        .step = unit.step,
                        .binding = written,
                        .block = index,
                        .iteration = iteration,
                        .bins = binding.kind == Binding::Kind::bins ? binding.size.width : 0};
            add_inputs(unit, block, stage);
            next[written] = add(std::move(stage));
        }
        current_ = std::move(next);
    }

    void keep_state(const std::map<int, int>& first) {
        for (const auto& [index, before] : first) {
            std::optional<Resource> after = graph_.values[before].resource;
            if (!after || !graph_.units.back().binding(index).state || current_[index] == before) {
                continue;
            }
            after->role = Role::state_after;
            graph_.values[current_[index]].resource = after;
            next_frame_[before] = current_[index];
        }
    }

    void add_step(const effect::Instance& instance) {
        space_ = instance.works_on_display_values() ? Space::display : Space::linear;
        begin_step(instance);
        const Unit& unit = graph_.units.back();
        const std::map<int, int> first = current_;
        const int result = instance.effect->result();
        for (int iteration = 0; iteration < instance.iterations; ++iteration) {
            const int before = result < 0 ? -1 : current_[result];
            for (int b = 0; b < std::ssize(unit.code.blocks); ++b) add_block(unit, b, iteration);
            if (result < 0 || current_[result] == before) continue;
            graph_.result = current_[result];
            // The next iteration reads this one's result, unless the effect feeds itself.
            for (auto& [index, value] : current_) {
                const Binding& binding = unit.binding(index);
                if (binding.source == "src" && !binding.writable) value = graph_.result;
            }
        }
        keep_state(first);
    }

    void mark(int value) {
        if (std::exchange(graph_.values[value].live, true)) return;
        for (const Input& input : graph_.values[value].inputs) mark(input.value);
        if (next_frame_.contains(value)) mark(next_frame_[value]);
    }

    const PixelRequest& request_;
    Graph graph_;
    std::map<std::pair<Role, std::string>, int> given_;
    std::vector<int> results_;
    std::map<int, int> next_frame_;  ///< From a state's first value to its last.
    std::map<int, int> current_;     ///< From a binding of the step in hand to its latest value.
    Space space_ = Space::linear;
};

}  // namespace

Graph build_graph(const PixelRequest& request) {
    return Builder(request).run();
}

}  // namespace baton::plan
