#include "plan/pixel_stages.hpp"

#include <algorithm>

#include "plan/layout.hpp"

namespace baton::plan {
namespace {

using effect::Binding;
using effect::Border;
using Role = Resource::Role;

/// The swizzle that takes a layer's type from a pixel.
std::string_view narrowed(const Binding& binding) {
    constexpr std::array<std::string_view, 4> swizzles{".x", ".xy", ".xyz", ""};
    return swizzles[binding.type.components - 1];
}

std::string_view element_of(Format format) {
    constexpr std::array<std::string_view, 7> elements{"uint",  "uint2",   "float4", "float",
                                                       "uchar", "ushort4", "float"};
    return elements[static_cast<std::size_t>(format)];
}

bool holds_floats(Format format) {
    return format == Format::rgba32f || format == Format::r32f || format == Format::gbrp32f;
}

const Phase::Child* find_child(const Phase& phase, int stage, int binding) {
    const auto found = std::ranges::find_if(phase.children, [&](const Phase::Child& child) {
        return child.stage == stage && child.binding == binding;
    });
    return found == phase.children.end() ? nullptr : &*found;
}

const Input* find_input(const Value& stage, int binding) {
    const auto found = std::ranges::find(stage.inputs, binding, &Input::binding);
    return found == stage.inputs.end() ? nullptr : &*found;
}

}  // namespace

std::string StageWriter::size(const Extent& extent) {
    if (!extent.fixed.empty()) {
        return fmt::format("((int2)({}, {}))", extent.fixed.width, extent.fixed.height);
    }
    const auto& pictures = context_.request.pictures;
    const std::string stem =
        extent.picture.empty()
            ? ""
            : fmt::format("picture{}_",
                          std::distance(pictures.begin(), pictures.find(extent.picture)));
    const auto side = [&](Field::Kind kind, const char* name) {
        return signature_.field({.kind = kind, .name = stem + name, .picture = extent.picture});
    };
    const std::string width = side(Field::Kind::width, "width");
    const std::string height = side(Field::Kind::height, "height");
    if (extent.downscale == 1) return fmt::format("((int2)({}, {}))", width, height);
    return fmt::format("bt_shrunk({}, {}, {})", width, height, extent.downscale);
}

StageWriter::Place StageWriter::locate(const Argument& argument, std::string_view label,
                                       std::string_view position) {
    const Resource& resource = context_.fusion.resources[argument.resource];
    const bool shared = resource.role == Role::frame || resource.role == Role::depth ||
                        resource.role == Role::result;
    const bool image = shared && context_.request.images;
    Place place{signature_.memory(argument, label, image ? "image" : element_of(resource.format)),
                std::string(position), image};
    if (image) return place;
    const std::string extent = size(resource.extent);
    const bool flipped = shared && context_.request.top_row_first;
    place.at = fmt::format("bt_index{}({}, {})", flipped ? "_from_top" : "", position, extent);
    if (resource.format == Format::gbrp32f) place.at += ", " + extent;
    return place;
}

bool StageWriter::may_not_be_finite(int index) const {
    const Value& value = context_.graph.values[index];
    return value.kind == Value::Kind::given && holds_floats(value.resource->format) &&
           value.resource->role != Role::state_before &&
           (value.resource->name != blue_noise_name ||
            context_.request.pictures.contains(value.resource->name));
}

bool StageWriter::is_bytes(const Phase& phase) const {
    const Value& value = context_.graph.values[phase.value];
    return value.kind == Value::Kind::given && is_encoded(value.resource->format);
}

bool StageWriter::stores_floats() const {
    return holds_floats(context_.fusion.resources[context_.group.resource].format);
}

std::string StageWriter::load(int index, std::string_view position) {
    const std::string pixel = raw_load(index, position);
    return may_not_be_finite(index) ? "bt_finite(" + pixel + ")" : pixel;
}

std::string StageWriter::raw_load(int index, std::string_view position) {
    const Value& value = context_.graph.values[index];
    if (value.kind == Value::Kind::constant) {
        if (value.step < 0) return "((float4)(0.0f, 0.0f, 0.0f, 1.0f))";
        const Unit& unit = context_.graph.units[value.step];
        return fmt::format("bt_pixel{}({})", unit.binding(value.binding).type.components,
                           signature_.value(unit, value.binding));
    }
    const int resource = context_.fusion.resource_of.at(index);
    const Resource& stored = context_.fusion.resources[resource];
    const Place place = locate({.resource = resource, .read = true}, value.label, position);
    // What kernels wrote is already free of NaN and infinity.
    const bool trusted = value.kind == Value::Kind::stage && stored.format == Format::rgba16f;
    return fmt::format("bt_{}_{}{}({}, {})", place.image ? "read" : "load", name_of(stored.format),
                       trusted ? "_finite" : "", place.memory, place.at);
}

std::string StageWriter::store(std::string_view position, std::string_view colour) {
    const int resource = context_.group.resource;
    const Place place = locate({.resource = resource, .written = true}, "out", position);
    return fmt::format("bt_{}_{}({}, {}, {})", place.image ? "write" : "store",
                       name_of(context_.fusion.resources[resource].format), place.memory, place.at,
                       colour);
}

std::string StageWriter::place(const Phase& phase, std::string_view position,
                               std::string_view size) {
    constexpr std::array<std::string_view, 4> rules{"clamp", "wrap", "mirror", "clamp"};
    return fmt::format("(int2)(bt_{0}({2}.x, {3}.x), bt_{1}({2}.y, {3}.y))",
                       rules[static_cast<std::size_t>(phase.border[0])],
                       rules[static_cast<std::size_t>(phase.border[1])], position, size);
}

std::string StageWriter::phase_name(int phase) const {
    return fmt::format("bt_{}_phase{}", kernel_, phase);
}

std::string StageWriter::reader_name(const Phase::Child& child) const {
    const Value& stage = context_.graph.values[child.stage];
    return fmt::format("bt_{}_{}{}", kernel_,
                       context_.graph.units[stage.step].binding(child.binding).name + "_",
                       child.phase);
}

std::string StageWriter::tile_list(int phase, bool declare) const {
    std::string list;
    for (const int tile : context_.fusion.tiles_of(phase)) {
        list += declare ? fmt::format(", __local const {}* bt_tile{}", tile_type(), tile)
                        : fmt::format(", bt_tile{}", tile);
    }
    return list;
}

/// The function behind `bufferIndex`.
void StageWriter::write_reader(int phase, const Phase::Child& child) {
    const Phase& source = context_.fusion.phases[child.phase];
    const Input& input = *find_input(context_.graph.values[child.stage], child.binding);
    functions.add("\nBT_INLINE float4 {}({}, int2 bt_ixy{}, int2 at) {{", reader_name(child),
                  signature_.parameters(), tile_list(phase, true));
    if (input.access == Input::Access::window) {
        functions.add("const int2 reach = bt_within(at - bt_ixy, {}, {});", input.apron.width,
                      input.apron.height);
    }
    if (source.kind == Phase::Kind::tile) {
        const std::string cell =
            fmt::format("bt_tile{}[reach.y * {} + reach.x]", child.phase, source.pitch);
        functions.add("return {};\n}}",
                      context_.group.half_tiles ? "bt_from_halves(" + cell + ")" : cell);
        return;
    }
    if (input.access == Input::Access::window) functions.add_text("at = bt_ixy + reach;");
    functions.add("const int2 size = {};", size(context_.graph.values[source.value].extent));
    if (source.border[0] == Border::constant) {
        functions.add_text("if (!bt_inside(at, size)) return (float4)(0.0f);");
    }
    functions.add("at = {};", place(source, "at", "size"));
    std::string loads;
    for (const int value : source.loads) loads += ", " + load(value, "at");
    const std::string call =
        fmt::format("{}({}, at{})", phase_name(child.phase), signature_.arguments(), loads);
    // The stages' result is limited as it would be in memory.
    const char* limit = source.stages.empty() ? ""
                        : intermediate_format(context_.request) == Format::rgba16f
                            ? "bt_in_half_range"
                            : "bt_finite";
    functions.add("return {}({});\n}}", limit, call);
}

/// The functions behind the methods that the stage calls on a layer, in the layer's own type.
void StageWriter::write_sampler(int phase, const Phase::Child& child) {
    const Value& stage = context_.graph.values[child.stage];
    const Value& source = context_.graph.values[context_.fusion.phases[child.phase].value];
    const Binding& binding = context_.graph.units[stage.step].binding(child.binding);
    std::set<std::string> methods;
    for (const effect::Token& token : context_.graph.block_of(stage).body) {
        if (token.kind == effect::Token::Kind::reference && token.text == binding.name) {
            methods.insert(token.method);
        }
    }
    const std::string name = reader_name(child);
    const std::string head =
        fmt::format("{}, int2 bt_ixy{}", signature_.parameters(), tile_list(phase, true));
    const std::string pass =
        fmt::format("{}, bt_ixy{}", signature_.arguments(), tile_list(phase, false));
    const bool resampled =
        methods.contains("") && source.extent != stage.extent && !source.extent.is_single_pixel();
    if (resampled || std::ranges::any_of(methods, [](auto& m) { return m.ends_with("Sample"); })) {
        functions.add(R"(
BT_INLINE float4 {0}_bilinear({1}, float2 at) {{
const float2 part = bt_fraction(at);
const int2 low = bt_whole(at);
return bt_bilinear({0}({2}, low), {0}({2}, low + (int2)(1, 0)),
{0}({2}, low + (int2)(0, 1)), {0}({2}, low + 1), part);
}})",
                      name, head, pass);
    }
    for (const std::string& method : methods) {
        if (!method.ends_with("Sample") && method != "bufferIndex") continue;
        const bool indexed = method == "bufferIndex";
        std::string at = "at";
        if (method == "imageSample" || method == "textureSample") {
            at = fmt::format("bt_{}_to_buffer(at, {})",
                             method == "imageSample" ? "image" : "texture", size(source.extent));
        }
        functions.add("\nBT_INLINE {} {}_{}({}, {} at) {{\nreturn {}{}({}, {}){};\n}}",
                      binding.type.spelling(), name, method, head, indexed ? "int2" : "float2",
                      name, indexed ? "" : "_bilinear", pass, at, narrowed(binding));
    }
}

/// The variable that holds the value in another space. The phase converts it once.
std::string StageWriter::converted(int phase, int value, Space from, Space to) {
    std::string source = fmt::format("v{}", value);
    if (from == to || from == Space::data) return source;
    const std::string conversion = to == Space::display ? "encode" : "decode";
    std::string name = fmt::format("{}_{}d", source, conversion);
    std::vector<Program::Step>& steps = programs_[phase].steps;
    if (std::ranges::count(steps, name, &Program::Step::value) == 0) {
        steps.push_back({name,
                         {source},
                         fmt::format("const float4 {} = bt_{}({});\n", name, conversion, source),
                         conversion});
    }
    return name;
}

/// The expression, inside the phase's function, for the input at the stage's own position.
std::string StageWriter::own_pixel(int phase, const Input& input, int stage, Program::Step& step) {
    const Phase& owner = context_.fusion.phases[phase];
    const Phase::Child* child = find_child(owner, stage, input.binding);
    const Value& source = context_.graph.values[input.value];
    if (child == nullptr) {
        const bool loaded = std::ranges::count(owner.loads, input.value) > 0;
        const Space from = loaded ? context_.fusion.spaces[input.value] : source.space;
        std::string name = converted(phase, input.value, from, input.space);
        if (std::ranges::count(step.inputs, name) == 0) step.inputs.push_back(name);
        return name;
    }
    const std::string name = reader_name(*child);
    const std::string pass =
        fmt::format("{}, bt_ixy{}", signature_.arguments(), tile_list(phase, false));
    const Extent& grid = context_.graph.values[stage].extent;
    if (source.extent == grid) return fmt::format("{}({}, bt_ixy)", name, pass);
    if (source.extent.is_single_pixel()) return fmt::format("{}({}, (int2)(0))", name, pass);
    return fmt::format("{}_bilinear({}, bt_rescaled(bt_ixy, {}, {}))", name, pass, size(grid),
                       size(source.extent));
}

std::string StageWriter::position(const Value& stage, const effect::Token& reference) {
    const std::string& name = reference.text;
    if (name == "Iteration") return std::to_string(stage.iteration);
    if (name == "ixy") return "bt_ixy";
    if (name == "ix" || name == "iy") return name == "ix" ? "bt_ixy.x" : "bt_ixy.y";
    if (name != "P")
        return size(stage.extent) + (name == "res" ? "" : name == "xres" ? ".x" : ".y");
    if (reference.method == "pixel") return "convert_float2(bt_ixy)";
    return fmt::format("bt_{}_position(bt_ixy, {})",
                       reference.method == "texture" ? "texture" : "image", size(stage.extent));
}

std::string StageWriter::layer(int phase, int index, int bound, const std::string& method) {
    const Value& stage = context_.graph.values[index];
    const Binding& binding = context_.graph.units[stage.step].binding(bound);
    const bool is_output = bound == stage.binding;
    const std::string variable = "bt_l_" + binding.name;
    if (method.empty()) {
        return fmt::format("({}{}){}", is_output ? "*" : "", variable, narrowed(binding));
    }
    if (method == "set") {
        return fmt::format("bt_set{}({}{}, ", binding.type.components, is_output ? "" : "&",
                           variable);
    }
    if (method.ends_with("res")) {
        return size(stage.sizes.at(bound)) + (method == "res"    ? ""
                                              : method == "xres" ? ".x"
                                                                 : ".y");
    }
    return fmt::format("{}_{}({}, bt_ixy{}, ",
                       reader_name(*find_child(context_.fusion.phases[phase], index, bound)),
                       method, signature_.arguments(), tile_list(phase, false));
}

std::string StageWriter::resolve(int phase, int index, const effect::Token& reference) {
    const Value& stage = context_.graph.values[index];
    const Unit& unit = context_.graph.units[stage.step];
    std::string common = signature_.resolve(unit, reference, context_.request.schedule.bake_radius);
    if (!common.empty()) return common;
    const int bound = unit.effect().find(reference.text);
    if (bound < 0) return position(stage, reference);
    const Binding& binding = unit.binding(bound);
    if (binding.kind == Binding::Kind::layer) return layer(phase, index, bound, reference.method);

    const int count = binding.size.width;
    if (reference.method == "len") return std::to_string(count);
    if (reference.method == "add") {
        return bound == stage.binding ? fmt::format("bt_{}_count(bt_bins, ", kernel_)
                                      : "bt_discard(";
    }
    const int resource = context_.fusion.resource_of.at(find_input(stage, bound)->value);
    return fmt::format(
        "bt_bin({}, {}, ",
        signature_.memory({.resource = resource, .read = true}, binding.name, "uint"), count);
}

/// Writes the stage's function, and adds its call to the phase's program.
void StageWriter::write_stage(int phase, int index) {
    const Value& stage = context_.graph.values[index];
    const Unit& unit = context_.graph.units[stage.step];
    const effect::Block& block = context_.graph.block_of(stage);
    const std::string name =
        fmt::format("bt_{}_{}_{}_{}", kernel_, identifier(stage.label), phase, index);
    std::string parameters = signature_.parameters() + ", int2 bt_ixy" + tile_list(phase, true);
    std::string arguments = signature_.arguments() + ", bt_ixy" + tile_list(phase, false);
    std::string initial = "(float4)(0.0f)";
    Program::Step step{fmt::format("v{}", index), {}, ""};
    for (const auto& [bound, use] : block.uses) {
        const Binding& binding = unit.binding(bound);
        if (binding.kind != Binding::Kind::layer || !(use.reads_own || use.writes_own)) continue;
        const Input* input = find_input(stage, bound);
        const bool known = input != nullptr && (use.reads_own || bound == stage.binding);
        const std::string pixel = known ? own_pixel(phase, *input, index, step) : "(float4)(0.0f)";
        if (bound == stage.binding) initial = pixel;
        parameters +=
            fmt::format(", float4{} bt_l_{}", bound == stage.binding ? "*" : "", binding.name);
        arguments += ", " + (bound == stage.binding ? fmt::format("&v{}", index) : pixel);
    }
    if (stage.bins > 0) {
        parameters += ", __local uint* bt_bins";
        arguments += ", bt_bins";
    }
    functions.add("\nBT_INLINE void {}({})", name, parameters);
    functions.add_user(unit, block.body,
                       [&](const effect::Token& t) { return resolve(phase, index, t); });
    stage_names.push_back(stage.label);
    step.statements = fmt::format("float4 v{} = {};\n{}({});\n", index, initial, name, arguments);
    programs_[phase].steps.push_back(std::move(step));
}

void StageWriter::write_phase(int index) {
    const Phase& phase = context_.fusion.phases[index];
    for (const Phase::Child& child : phase.children) {
        if (context_.graph.values[context_.fusion.phases[child.phase].value].bins > 0) continue;
        write_phase(child.phase);
        write_reader(index, child);
        write_sampler(index, child);
    }
    for (const int stage : phase.stages) write_stage(index, stage);
    const Value& result = context_.graph.values[phase.value];
    const Space from = phase.stages.empty() ? context_.fusion.spaces[phase.value] : result.space;
    Program& program = programs_[index];
    program.result = converted(index, phase.value, from, phase.space);

    std::string calls;
    for (const Program::Step& step : program.steps) calls += step.statements;
    std::string parameters = signature_.parameters() + ", int2 bt_ixy" + tile_list(index, true);
    for (const int value : phase.loads) parameters += fmt::format(", float4 v{}", value);
    if (result.bins > 0) parameters += ", __local uint* bt_bins";
    functions.add("\nBT_INLINE float4 {}({}) {{\n{}return {};\n}}", phase_name(index), parameters,
                  calls, program.result);
}

}  // namespace baton::plan
