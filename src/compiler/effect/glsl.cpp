// Tells the kinds of GLSL apart, and reads what a driver says of them.
#include "compiler/effect/glsl.hpp"

#include <algorithm>

#include "compiler/effect/driver_log.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

bool holds(const Source& source, std::string_view text) {
    return source.text.find(text) != std::string::npos;
}

bool has_isf_header(const Source& source) {
    const std::size_t start = source.text.find("/*");
    return start != std::string::npos &&
           trim(std::string_view(source.text).substr(start + 2)).starts_with('{');
}

/// The source's tokens without the comments, each between spaces.
std::string without_comments(const Source& source) {
    std::string text = source.text;
    std::ranges::replace_if(
        text,
        [](unsigned char c) { return (c < ' ' && c != '\n') || c > 126 || c == '"' || c == '\''; },
        ' ');
    std::string code = " ";
    for (const lang::Token& token :
         lang::lex(std::make_shared<const Source>(Source{source.path, text}))) {
        if (token.kind != lang::Token::Kind::comment) code += token.text + " ";
    }
    return code;
}

}  // namespace

bool is_glsl(const Source& source) {
    if (holds(source, "@KERNEL") || holds(source, "#bind ")) return false;
    return is_one_of(lower_case(Path(source.path).extension().string()),
                     ".fs .vs .glsl .frag .fx .hook .slang .slangp .glslp .cgp .json") ||
           holds(source, "mainImage") || holds(source, "//!HOOK") || has_isf_header(source);
}

Effect parse_glsl(std::string name, const std::shared_ptr<const Source>& source,
                  const lang::Includer& includer) {
    const std::string extension = lower_case(Path(source->path).extension().string());
    if (is_one_of(extension, ".slang .slangp"))
        return parse_retroarch(std::move(name), source, includer);
    if (holds(*source, "\"renderpass\"") && trim(source->text).find_first_of("{[") == 0)
        return parse_shadertoy_export(std::move(name), source);
    if (std::ranges::any_of(split(source->text, '\n'), [](std::string_view line) {
            return trim(line).starts_with("//!HOOK");
        }))
        return parse_mpv(std::move(name), source);
    const Source code{source->path, without_comments(*source)};
    const char* other =
        extension == ".fx" || holds(code, " ReShade . fxh ") ? "a ReShade effect"
        : is_one_of(extension, ".glslp .cgp") || holds(code, " # pragma parameter ") ||
                holds(code, " defined ( FRAGMENT ) ")
            ? "one of RetroArch's older GLSL or Cg shaders; use its twin from slang-shaders"
        : holds(code, " shader_type ") ? "a Godot shader"
        : extension == ".vs"           ? "a vertex shader; give the .fs beside it"
        : extension == ".json" ? "JSON, but not Shadertoy's export, which has a \"renderpass\""
                               : nullptr;
    const bool has_image = holds(code, " mainImage ");
    if (other == nullptr && has_isf_header(*source) && (!has_image || holds(code, " main ")))
        return parse_isf(std::move(name), source, includer);
    if (other == nullptr && has_image) return parse_shadertoy(std::move(name), source);
    bad_input(
        "{}: this is {}. Of other people's shaders, baton runs ISF, Shadertoy's, mpv's and "
        "RetroArch's slang shaders",
        source->path,
        other != nullptr ? other
                         : "GLSL with no JSON comment of ISF's, no mainImage and no //!HOOK");
}

std::optional<Location> Shader::place_of(int line) const {
    for (const auto& file : files) {
        const auto lines = static_cast<int>(std::ranges::count(file->text, '\n')) + 1;
        if (line > 0 && line <= lines) return Location{file, line, 1};
        line -= lines;
    }
    return std::nullopt;
}

std::string Shader::explain(std::string_view log, bool is_vertex) const {
    const Shader stage{.files = is_vertex && vertex_file ? std::vector{vertex_file} : files};
    return errors_in_log(log, stage.files.back()->path,
                         [&](int line) { return stage.place_of(line); });
}

}  // namespace baton::effect
