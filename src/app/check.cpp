// `baton check`.
#include "app/commands.hpp"
#include "backends/backends.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "pipeline/recipe.hpp"

namespace baton::app {
namespace {

using effect::Binding;

/// A plan that compiles every block of the effect, with all that it needs taken to be there.
plan::Plan plan_for_check(const pipeline::Steps& steps) {
    plan::PixelRequest pixels{.steps = steps, .has_depth = true, .keep_unused = true};
    plan::PointRequest points{.steps = steps, .has_faces = true};
    for (const Binding& binding : steps[0].effect->bindings) {
        if (binding.kind == Binding::Kind::layer && !binding.writable)
            pixels.pictures[binding.source] = {};
        if (binding.kind == Binding::Kind::point && !binding.type.array &&
            !binding.type.is_integer()) {
            points.attributes[binding.source] = binding.type.components;
        }
    }
    return steps[0].effect->is_deformer ? plan_points(points) : plan_pixels(pixels);
}

}  // namespace

int check_effects(const Options& options) {
    if (options.files.empty()) bad_usage("check needs an effect's file or name");
    const std::string& wanted = options.settings.mode.backend;
    check_mode(options.settings.mode);
    effect::Library library;
    for (const std::string& file : options.files) {
        const pipeline::Steps steps{effect::instantiate(library.load(file))};
        for (const std::string& warning : steps[0].effect->warnings) say(warning);
        const plan::Plan plan = plan_for_check(steps);
        std::vector<std::string> passed;
        for (const auto& backend : backends::all()) {
            if (wanted != "auto" && wanted != backend->name()) continue;
            try {
                backend->check(pipeline::source_of(plan, backend->name()));
                passed.emplace_back(backend->name());
            } catch (const Error& error) {
                if (error.kind() != Error::Kind::unavailable || wanted != "auto") throw;
                say(fmt::format("not checked under {}: {}", backend->name(), error.what()));
            }
        }
        if (passed.empty()) unavailable("there is no compiler to check {} with", file);
        print(fmt::format("{}: ok under {}\n", file, join(passed, " and ")));
    }
    return 0;
}

}  // namespace baton::app
