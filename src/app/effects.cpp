// `baton effects` and `baton new`.
#include "app/commands.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "effect/library.hpp"

namespace baton::app {
namespace {

using effect::Binding;
using Kind = effect::Library::Kind;

std::string describe(const Binding& binding) {
    if (binding.kind == Binding::Kind::lut)
        return fmt::format("  {}=FILE.cube\n      {}\n", binding.name, binding.tooltip);
    std::string range = binding.kind == Binding::Kind::ramp ? "ramp" : binding.type.spelling();
    if (binding.min && binding.max)
        range += fmt::format(", {:g} to {:g}", *binding.min, *binding.max);
    if (!binding.choices.empty()) range = join(binding.choices, "|");
    return fmt::format("  {}={}  ({})\n{}", binding.name, spell_value(binding, binding.initial),
                       range, binding.tooltip.empty() ? "" : "      " + binding.tooltip + "\n");
}

}  // namespace

int list_effects(const Options& options) {
    effect::Library library;
    for (const std::string& name : options.files) {
        const auto effect = library.load(name);
        print(fmt::format("{}: {}\n\n", effect->name, effect->description));
        for (const Binding& binding : effect->bindings)
            print(binding.settable() ? describe(binding) : "");
    }
    if (!options.files.empty()) return 0;
    for (const Kind kind : {Kind::effects, Kind::deformers}) {
        print(kind == Kind::effects ? "Effects, for -e:\n" : "\nDeformers, for --deform:\n");
        for (const std::string& name : effect::Library::names(kind)) {
            try {
                const auto effect = library.load(name);
                std::vector<std::string> parameters;
                for (const Binding& binding : effect->bindings) {
                    if (binding.settable()) parameters.push_back(binding.name);
                }
                print(fmt::format("  {:<21} {}\n", name, effect->description));
                if (!parameters.empty())
                    print(fmt::format("{:<24}({})\n", "", join(parameters, ", ")));
            } catch (const Error& error) {
                say(error.what());
            }
        }
    }
    print(fmt::format("\n'baton effects NAME' describes the parameters. Your own go in {}.\n",
                      effect::Library::user_folder().string()));
    return 0;
}

int new_effect(const Options& options) {
    if (options.files.size() != 1 || Path(options.files[0]).filename().empty())
        bad_usage("new takes one name, as in: baton new glow");
    const std::string path = options.files[0] + (options.files[0].ends_with(".cl") ? "" : ".cl");
    if (!write_file(path, embedded("cl/starter.cl"), Existing::keep))
        bad_input("{}: it exists already, and is left as it is", path);
    print(path + "\n");
    say(fmt::format(
        "see it with 'baton {}'; the window reloads it when you save. In {} it works by name.",
        path, effect::Library::user_folder().string()));
    return 0;
}

}  // namespace baton::app
