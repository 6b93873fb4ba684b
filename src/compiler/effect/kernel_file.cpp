#include "compiler/effect/kernel_file.hpp"

#include <algorithm>

#include "compiler/effect/kernel_text.hpp"
#include "compiler/effect/plugin.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

/// Null if no kernel file has such a name.
const KernelLanguage* language_of(const Path& path) {
    const auto* found =
        std::ranges::find(kernel_languages, path.extension().string(), &KernelLanguage::extension);
    return found == kernel_languages.end() ? nullptr : found;
}

Effect parse_kernel_file(const std::string& name, const std::shared_ptr<const Source>& source,
                         const lang::Includer& includer, const std::set<std::string>& defines) {
    const std::string backend(language_of(source->path)->backend);
    const auto directives =
        std::make_shared<const Source>(Source{source->path, directives_of(source->text)});
    Effect effect = parse_effect(name, directives, includer, defines, Calls::launches);
    effect.includes[{source->path, ""}] = source;
    const lang::Includer remembering = [&](const std::string& file, const Source& from) {
        std::shared_ptr<const Source> found = includer(file, from);
        if (found) effect.includes[{from.path, file}] = found;
        return found;
    };
    effect.kernel_text =
        std::make_shared<const KernelText>(kernel_text_of(source, backend, remembering, defines));
    if (backend == "cuda" && source->text.find("cudaMemcpyToSymbol") != std::string::npos)
        effect.warnings.push_back(
            diagnostic(effect.calls.at(0).at, "warning",
                       "host code does not run, so what cudaMemcpyToSymbol would fill stays zero; "
                       "give it an initialiser, or pass a buffer"));
    effect.backends = {backend};
    return effect;
}

/// Only how a layer lies in memory may differ between back ends.
void check_sibling(const Effect& first, const Effect& other) {
    const auto essence = [](const Binding& each) {
        return std::tuple(each.kind, each.name, each.source, each.type.name(), each.writable,
                          each.optional, each.state, each.initial, each.choices, each.file,
                          each.downscale, each.size ? each.size->hash : 0);
    };
    const auto [one, another] =
        std::ranges::mismatch(first.bindings, other.bindings, {}, essence, essence);
    if (one == first.bindings.end() && another == other.bindings.end() &&
        first.alpha == other.alpha && first.display.has_value() == other.display.has_value())
        return;
    const bool in_other = another != other.bindings.end() || one == first.bindings.end();
    error_at(another != other.bindings.end() ? another->at
             : in_other                      ? Location{other.source, 1, 1}
                                             : one->at,
             "{} differs here; kernel files of one name are one effect, so they need the same "
             "#bind, #space and #alpha lines",
             (in_other ? first : other).source->path);
}

}  // namespace

bool is_kernel_file(const Source& source) {
    return language_of(source.path) != nullptr && has_launch_line(source.text);
}

bool names_native_file(const std::string& effect) {
    if (is_plugin(effect)) return true;
    const KernelLanguage* language = language_of(effect);
    if (language == nullptr || language->extension != ".cl") return language != nullptr;
    try {
        return has_launch_line(read_text(effect, limits::text_bytes));
    } catch (const Error&) {
        // Loading the effect fails in the same way.
        return false;
    }
}

Effect parse_kernel_files(const std::string& name,
                          const std::vector<std::shared_ptr<const Source>>& files,
                          const lang::Includer& includer, const std::set<std::string>& defines) {
    Effect effect = parse_kernel_file(name, files.at(0), includer, defines);
    for (const auto& file : std::span(files).subspan(1)) {
        const auto sibling =
            std::make_shared<const Effect>(parse_kernel_file(name, file, includer, defines));
        check_sibling(effect, *sibling);
        effect.backends.insert(*sibling->backends.begin());
        effect.siblings[*sibling->backends.begin()] = sibling;
        effect.includes.insert(sibling->includes.begin(), sibling->includes.end());
    }
    return effect;
}

void refuse_bare_kernel(const Source& source) {
    const KernelLanguage* language = language_of(source.path);
    const auto holds = [&](std::string_view text) {
        return source.text.find(text) != std::string::npos;
    };
    if (language == nullptr || holds("@KERNEL") ||
        (language->extension == ".cl" && !holds("kernel void")))
        return;
    bad_input(
        "{}: to be a step, a kernel needs #bind lines and a #launch line; 'baton new NAME --{}' "
        "writes an example",
        source.path, language->backend == "gl" ? "glsl" : language->backend);
}

Effect parse_callback(const std::string& name, const std::shared_ptr<const Source>& declaration,
                      std::shared_ptr<const NativeStep> step, const lang::Includer& includer,
                      const std::set<std::string>& defines) {
    const auto is_known = [](const std::string& backend) {
        return is_one_of(backend, "cuda opencl gl host");
    };
    if (!step->set_up || step->backends.empty() || !std::ranges::all_of(step->backends, is_known))
        bad_usage(
            "the callback '{}' needs a set-up function, and back ends among cuda, opencl, gl and "
            "host",
            name);
    Effect effect = parse_effect(name, declaration, includer, defines, Calls::callbacks);
    if (!step->backends.contains("host")) effect.backends = step->backends;
    for (const Binding& layer : effect.bindings) {
        if (layer.texture != Texture::none && effect.backends.empty())
            error_at(layer.at, "a step that can run on the host cannot take an image");
    }
    effect.callback = std::move(step);
    return effect;
}

}  // namespace baton::effect
