// `baton check`.
#include "core/error.hpp"
#include "core/text.hpp"
#include "device/backends.hpp"
#include "runtime/exec/build.hpp"
#include "tools/cli/commands.hpp"

namespace baton::cli {
namespace {

using effect::Binding;

/// A plan that compiles every block of the effect, with all that it needs taken to be there.
plan::Plan plan_for_check(const runtime::Steps& steps, const plan::Target& target) {
    plan::PixelRequest pixels{.steps = steps, .target = target, .keep_unused = true};
    plan::PointRequest points{.steps = steps, .target = target, .has_faces = true};
    for (const Binding& binding : steps[0].effect->bindings) {
        if (binding.kind == Binding::Kind::layer && !binding.writable)
            pixels.pictures[binding.source] = {};
        if (binding.kind == Binding::Kind::point && !binding.type.array &&
            !binding.type.is_integer()) {
            points.attributes[binding.source] = binding.type.components;
        }
    }
    return steps[0].effect->is_deformer ? runtime::plan_for(points) : runtime::plan_for(pixels);
}

}  // namespace

int check_effects(const Options& options) {
    if (options.files.empty()) bad_usage("check needs an effect's file or name");
    const std::string& wanted = options.settings.mode.backend;
    runtime::Compiler unused;
    runtime::Modes modes(backends::all(), std::nullopt, unused);
    modes.check(options.settings.mode);
    const bool named = !runtime::is_open_choice(wanted);
    effect::Library library;
    for (const std::string& file : options.files) {
        std::error_code missing;
        const Chain named_step =
            std::filesystem::exists(file, missing) ? Chain{} : parse_chain({file});
        runtime::Steps steps{effect::instantiate(
            library.load_step(named_step.empty() ? Step{file} : named_step[0]))};
        for (int index = 0; index < std::ssize(steps[0].values); ++index)
            steps[0].given_attributes.insert(index);
        if (const auto& mistakes = steps[0].effect->mistakes; !mistakes.empty())
            bad_input("{}", join(mistakes, "\n"));
        for (const std::string& warning : steps[0].effect->warnings) say(warning);
        const bool needs_gl = steps[0].effect->shader != nullptr;
        std::vector<std::string> passed;
        for (const auto& backend : backends::all()) {
            const std::string name(backend->name());
            if (named ? wanted != name : needs_gl && !modes.is_in_gl(name)) continue;
            try {
                // What a shader can bind depends on the driver.
                const plan::Plan plan = plan_for_check(
                    steps, modes.is_in_gl(name)
                               ? runtime::target_of(modes.open({name}, "").device->info())
                               : plan::Target{});
                for (const plan::Drawing& drawing : plan.shaders)
                    backend->check(runtime::source_of(drawing));
                backend->check(runtime::source_of(plan, name));
                passed.push_back(name);
            } catch (const Error& error) {
                const bool absent = error.kind() == Error::Kind::unavailable;
                if (named || needs_gl || (!absent && !modes.is_in_gl(name))) throw;
                say(fmt::format("{} under {}: {}", absent ? "not checked" : "note: it cannot run",
                                name, error.what()));
            }
        }
        if (passed.empty()) unavailable("there is no compiler to check {} with", file);
        print(fmt::format("{}: ok under {}\n", file, join(passed, " and ")));
    }
    return 0;
}

}  // namespace baton::cli
