#include "runtime/graph/alpha.hpp"

#include <algorithm>

#include "compiler/passes/ranges.hpp"
#include "core/error.hpp"
#include "core/format.hpp"

namespace baton::runtime {
namespace {

using effect::Binding;
using effect::Effect;
using effect::Instance;

/// The choices of `to` in cl/runtime/alpha.cl.
enum class To { premultiplied, straight_effect, straight_result };

bool reads_others(const Effect& effect, const std::function<bool(const Binding&)>& among) {
    return std::ranges::any_of(*effect.code, [&](const effect::Block& block) {
        return std::ranges::any_of(block.uses, [&](const auto& use) {
            return use.second.reads_others && among(effect.bindings[use.first]);
        });
    });
}

/// True if a pixel of its result may show a far part of the picture.
bool moves_pixels(const Effect& effect) {
    const auto far = [](const Binding& each) { return each.source == "src" && !each.radius; };
    const auto reframes = [](const Binding& result) { return result.size || result.origin; };
    return effect.shader || reads_others(effect, far) ||
           (effect.result() >= 0 && reframes(effect.bindings[effect.result()]));
}

/// True if it may make an opaque picture transparent, as a keyer does. A filter of premultiplied
/// pixels is trusted not to, unless it reads emptiness beyond the edge.
bool cuts_out(const Effect& effect) {
    const auto stays_inside = [](const Binding& each) {
        return each.source == "src" && each.border != effect::Border::constant;
    };
    if (effect.alpha == Alpha::premultiplied && reads_others(effect, stays_inside)) return false;
    const auto opaque = [&](const lang::Node& access) {
        passes::Range range = passes::anything(access.type);
        const int index = access.picks[0];
        if (range.size() == 4 && index >= 0 && effect.bindings[index].source == "src" &&
            effect.bindings[index].border != effect::Border::constant)
            range[3] = {1, 1};
        return range;
    };
    return std::ranges::any_of(*effect.code, [&](const effect::Block& block) {
        const passes::Range set =
            passes::find_ranges(block.function, opaque, 1).written[effect.result()];
        return set.size() == 4 && !set[3].within(1, 1);
    });
}

class Converter {
public:
    Converter(const Settings& settings, effect::Library& library)
        : settings_(settings), library_(library), now_(settings.alpha) {}

    void add(Instance step) {
        const Effect& effect = *step.effect;
        if (effect.alpha != Alpha::none) {
            convert_layers(step);
            convert_chain(effect.alpha, To::straight_effect);
            if (now_ == Alpha::opaque && cuts_out(effect)) now_ = effect.alpha;
        }
        if (!before_.empty() && moves_pixels(effect)) before_.clear();
        step.coverage = is_coverage(now_);
        steps_.push_back(std::move(step));
    }

    Steps finish() {
        const Alpha wanted = settings_.out_alpha.value_or(settings_.alpha);
        if (is_coverage(wanted)) convert_chain(wanted, To::straight_result);
        return std::move(steps_);
    }

private:
    Instance& add_conversion(Alpha wanted, To straight) {
        Instance& step = steps_.emplace_back(effect::instantiate(library_.helper("alpha")));
        step.values[step.effect->find("to")] = {
            static_cast<double>(wanted == Alpha::straight ? straight : To::premultiplied)};
        // No layer has this name, whatever the caller's are called.
        step.inputs["before"] = "";
        return step;
    }

    void convert_chain(Alpha wanted, To straight) {
        if (!is_coverage(now_) || now_ == wanted) return;
        const std::string last = fmt::format("#{}", std::ssize(steps_) - 1);
        add_conversion(wanted, straight).inputs["before"] =
            std::exchange(before_, wanted == Alpha::straight ? last : "");
        now_ = wanted;
    }

    void convert_layers(Instance& step) {
        const Alpha wanted = step.effect->alpha;
        for (const Binding& binding : step.effect->bindings) {
            const auto given = settings_.layer_alphas.find(binding.source);
            if (binding.kind != Binding::Kind::layer || binding.writable ||
                effect::is_surface_layer(binding.source) || given == settings_.layer_alphas.end() ||
                !is_coverage(given->second) || given->second == wanted)
                continue;
            const std::string name = fmt::format("{} {}", binding.source, name_of(wanted));
            step.inputs[binding.source] = name;
            if (std::ranges::count(steps_, name, &Instance::provides) > 0) continue;
            Instance& conversion = add_conversion(wanted, To::straight_effect);
            conversion.inputs["src"] = binding.source;
            conversion.provides = name;
        }
    }

    const Settings& settings_;
    effect::Library& library_;
    Steps steps_;
    Alpha now_;
    std::string before_;  ///< What the straight picture was made from, while the two line up.
};

}  // namespace

Steps with_alpha_conversions(Steps steps, const Settings& settings, effect::Library& library) {
    Converter converter(settings, library);
    for (Instance& step : steps) converter.add(std::move(step));
    return converter.finish();
}

}  // namespace baton::runtime
