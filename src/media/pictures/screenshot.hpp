// Names and writes the files of the folder "screenshots".
#pragma once

#include "baton/pictures.hpp"

namespace baton::media {

/// Makes the folder in `parent`, and gives a name in it for this second, without an extension.
std::string new_screenshot_stem(const Path& parent = {});
/// Replaces no file. Unless `transparent`, the image's alpha means nothing.
Path save_screenshot(Image image, const Target& target, bool transparent, const Path& parent = {});

}  // namespace baton::media
