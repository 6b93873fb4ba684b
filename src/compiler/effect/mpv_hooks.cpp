#include "compiler/effect/mpv_hooks.hpp"

#include <algorithm>

#include "compiler/effect/extents.hpp"
#include "compiler/effect/mpv_formula.hpp"
#include "compiler/effect/mpv_pass.hpp"
#include "compiler/lang/build.hpp"
#include "core/files.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

/// With `logical_and`, true if there are none; with `logical_or`, false.
lang::Expr combined(lang::Op op, const MpvHooks::Conditions& conditions) {
    lang::Expr all = number(lang::boolean(), op == lang::Op::logical_and ? 1 : 0);
    for (const auto& [hash, each] : conditions) all = binary(op, all, each);
    return all;
}

/// True if writing it out wherever it is used keeps the trees small.
bool is_small(const lang::Expr& value) {
    return value->depth < 8;
}

lang::Expr value_named(const MpvHooks::File& file, const std::string& name) {
    for (std::size_t i = 0; i < file.values.size(); ++i) {
        const Binding& parameter = file.blocks->parameters[i].binding;
        if (parameter.name == name) return file.values[i];
        for (const auto& [index, label] : parameter.labels)
            if (label == name) return lang::integer(index);
    }
    return {};
}

/// The picture is always taken as YCbCr, so RGB serves only the hooks that have no other way in.
bool is_hooked_at(const MpvFile::Hook& hook, const std::string& point) {
    const auto comes_first = [](const std::string& each) {
        return is_one_of(each, "LUMA CHROMA NATIVE");
    };
    return std::ranges::count(hook.points, point) > 0 &&
           (point != "RGB" || std::ranges::none_of(hook.points, comes_first));
}

/// A float from 0 to 1 that differs from frame to frame.
lang::Expr random_number() {
    using namespace lang;
    Expr bits =
        convert(uints(), ShaderGraph::built_in("Frame", ints()) + 1) * number(uints(), 0x9e3779b9U);
    bits =
        binary(Op::bit_xor, bits, binary(Op::shift_right, bits, 16)) * number(uints(), 0x85ebca6bU);
    return convert(floats(), binary(Op::shift_right, bits, 8)) / (1 << 24);
}

}  // namespace

Format format_for_components(int components) {
    return components == 1 ? Format::r16f : components == 2 ? Format::rg16f : Format::rgba16f;
}

MpvHooks::MpvHooks(ShaderGraph& graph, std::vector<File> files, lang::Expr input_size,
                   lang::Expr target_size)
    : prescaled_size(input_size),
      graph_(graph),
      files_(std::move(files)),
      input_size_(std::move(input_size)),
      target_size_(std::move(target_size)) {}

bool MpvHooks::mention(std::string_view names) const {
    const auto is_among = [&](const std::string& name) { return is_one_of(name, names); };
    return std::ranges::any_of(files_, [&](const File& file) {
        return std::ranges::any_of(file.blocks->hooks, [&](const MpvFile::Hook& hook) {
            // Shaders bind NATIVE only for its size.
            const auto is_read = [&](const std::string& name) {
                return is_among(name) &&
                       (name != "NATIVE" || hook.code.text.find("NATIVE_") != std::string::npos);
            };
            return std::ranges::any_of(hook.points, is_among) ||
                   std::ranges::any_of(hook.binds, is_read);
        });
    });
}

const MpvFile::Picture* MpvHooks::find_picture(const std::string& name) const {
    for (const File& file : files_) {
        const auto found = std::ranges::find(file.blocks->pictures, name, &MpvFile::Picture::name);
        if (found != file.blocks->pictures.end()) return &*found;
    }
    return nullptr;
}

ShaderGraph::TextureId MpvHooks::texture_of(const MpvFile::Picture& picture) {
    const auto [known, is_new] = pictures_.try_emplace(&picture);
    const std::string name = "texture." + picture.name;
    if (is_new)
        known->second = graph_.add_input(
            {.name = name, .source = name, .picture = picture.pixels, .cached = true},
            {{}, Format::rgba32f});
    return known->second;
}

std::optional<MpvHooks::Outcome> MpvHooks::outcome_of(const File& file, const MpvFile::Hook& hook,
                                                      const std::string& point) const {
    Outcome outcome;
    const auto size_named = [&](const std::string& name) -> lang::Expr {
        if (is_one_of(name, "OUTPUT NATIVE_CROPPED"))
            return name == "OUTPUT" ? target_size_ : prescaled_size;
        const auto plane = planes_.find(name == "HOOKED" ? point : name);
        if (plane == planes_.end())
            return is_one_of(name, "LUMA CHROMA") ? input_size_ : lang::Expr();
        outcome.is_on.insert(plane->second.exists.begin(), plane->second.exists.end());
        return plane->second.size;
    };
    const MpvNames names{size_named, std::bind_front(value_named, std::cref(file))};
    for (const std::string& name : hook.binds) {
        if (find_picture(name) == nullptr &&
            (!(name == "HOOKED" || planes_.contains(name)) || !size_named(name)))
            return std::nullopt;
    }
    lang::Exprs sides;
    for (const MpvFile::Formula& formula : hook.size) {
        const lang::Expr side = formula.words.empty()
                                    ? part(size_named("HOOKED"), static_cast<int>(sides.size()))
                                    : evaluated(formula, names);
        if (!side) return std::nullopt;
        sides.push_back(rounded(side));
    }
    outcome.size = compose(lang::ints(2), sides);
    if (hook.when.words.empty()) return outcome;
    const lang::Expr when = evaluated(hook.when, names);
    if (!when || is_all(when, 0)) return std::nullopt;
    const lang::Expr holds = binary(lang::Op::not_equal, when, 0);
    if (!is_constant(holds)) outcome.is_on.emplace(holds->hash, holds);
    return outcome;
}

void MpvHooks::give_inputs(MpvPass& pass, const File& file, const MpvFile::Hook& hook,
                           const std::string& point) {
    std::set<std::string> bound;
    for (const std::string& given : hook.binds) {
        const std::string& name = given == "HOOKED" ? point : given;
        if (!bound.insert(name).second) continue;
        if (const MpvFile::Picture* picture = find_picture(name)) {
            pass.inputs.add_sampler(name, texture_of(*picture), picture->sampling);
            continue;
        }
        const Plane& plane = planes_.at(name);
        pass.bind(name == point ? std::vector<std::string>{name, "HOOKED"} : std::vector{name},
                  plane.texture, plane.offset, name == point && hook.aligns);
    }
    for (std::size_t i = 0; i < file.values.size(); ++i) {
        const auto& [binding, type, is_baked] = file.blocks->parameters[i];
        for (const auto& [index, label] : binding.labels) pass.define(label, std::to_string(index));
        const double value = is_baked ? number_in(file.values[i]) : 0;
        is_baked ? pass.define(binding.name, type == "float" ? fmt::format("({:#})", value)
                                                             : fmt::format("({})", value))
                 : pass.offer(type, binding.name, file.values[i]);
    }
    pass.offer("int", "frame", ShaderGraph::built_in("Frame", lang::ints()));
    pass.offer("float", "random", random_number());
    pass.offer("vec2", "input_size", prescaled_size);
    pass.offer("vec2", "target_size", target_size_);
    pass.offer("vec2", "tex_offset", prescaled_offset ? prescaled_offset : zero(lang::floats(2)));
}

void MpvHooks::add(const File& file, const MpvFile::Hook& hook, const std::string& point) {
    using namespace lang;
    const std::optional<Outcome> outcome = outcome_of(file, hook, point);
    if (!outcome) return;
    if (++passes_ > limits::shader_passes)
        error_at(hook.at, "these files have more than {} passes", limits::shader_passes);
    const Expr is_on = combined(Op::logical_and, outcome->is_on);
    alternatives_[&file].emplace(is_on->hash, is_on);
    const std::string name = hook.save == "HOOKED" ? point : hook.save;
    const Plane hooked = planes_.at(point);
    const auto old = planes_.find(name);
    const auto is_needed_too = [&](const auto& condition) {
        return old->second.exists.contains(condition.first);
    };
    // If the old texture exists only while this pass is on, nothing can read it afterwards.
    const bool falls_back =
        old != planes_.end() && !std::ranges::all_of(outcome->is_on, is_needed_too);

    const int components = hook.components > 0 ? hook.components : hooked.components;
    const int room = falls_back ? std::max(components, old->second.components) : components;
    const Expr otherwise =
        falls_back ? ShaderGraph::size_of(old->second.texture) : number(ints(2), 1);
    Plane made{graph_.add_texture(
                   name, {choose(is_on, outcome->size, otherwise), format_for_components(room)}),
               room};
    if (!falls_back) {
        made.exists = outcome->is_on;
        // Textures whose sizes are written alike can share memory.
        if (is_small(outcome->size)) made.size = outcome->size;
    } else {
        for (const auto& condition : old->second.exists)
            if (outcome->is_on.contains(condition.first)) made.exists.insert(condition);
    }
    if (name == point && (hooked.offset || hook.offset != std::array<double, 2>{})) {
        const Expr growth = convert(floats(2), made.size) / convert(floats(2), hooked.size);
        const Expr own = compose(
            floats(2), {number(floats(), hook.offset[0]), number(floats(), hook.offset[1])});
        made.offset = choose(is_on, own, zero(floats(2)));
        if (hooked.offset)
            made.offset =
                made.offset +
                hooked.offset * (hook.aligns ? choose(is_on, zero(floats(2)), growth) : growth);
    }

    MpvPass pass(hook);
    give_inputs(pass, file, hook, point);
    if (!outcome->is_on.empty()) pass.run_only_if(is_on, falls_back ? old->second.texture : -1);
    graph_.add_pass(fmt::format("{}_{}", name, passes_), pass.finish(made.texture, components),
                    false);
    planes_[name] = made;
}

MpvHooks::Plane MpvHooks::run(const std::string& point, Plane plane) {
    planes_[point] = std::move(plane);
    for (const File& file : files_) {
        for (const MpvFile::Hook& hook : file.blocks->hooks)
            if (is_hooked_at(hook, point)) add(file, hook, point);
    }
    return planes_.at(point);
}

std::vector<Switch> MpvHooks::switches() const {
    std::vector<Switch> all;
    for (const File& file : files_) {
        const auto found = alternatives_.find(&file);
        all.push_back({Path(file.blocks->source->path).stem(),
                       combined(lang::Op::logical_or,
                                found == alternatives_.end() ? Conditions() : found->second)});
    }
    return all;
}

}  // namespace baton::effect
