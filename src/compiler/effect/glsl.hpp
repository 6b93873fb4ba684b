// Other people's GLSL as effects: ISF, Shadertoy, mpv and RetroArch.
#pragma once

#include "compiler/effect/effect.hpp"

namespace baton::effect {

/// True for GLSL of any kind, and for a preset of it, judged by the file's name or text.
bool is_glsl(const Source& source);
/// Throws, and names the kind, unless it is one of the four. `includer` finds the files beside it.
Effect parse_glsl(std::string name, const std::shared_ptr<const Source>& source,
                  const lang::Includer& includer);

Effect parse_isf(std::string name, const std::shared_ptr<const Source>& source,
                 const lang::Includer& includer);
/// The code of an image pass, or the site's JSON export of a whole shader.
Effect parse_shadertoy(std::string name, const std::shared_ptr<const Source>& source);
Effect parse_shadertoy_export(std::string name, const std::shared_ptr<const Source>& source);
Effect parse_mpv(std::string name, const std::shared_ptr<const Source>& source);
/// A .slangp, or one .slang.
Effect parse_retroarch(std::string name, const std::shared_ptr<const Source>& source,
                       const lang::Includer& includer);

}  // namespace baton::effect
