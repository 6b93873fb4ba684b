// The look that a request asks for, and the pictures that the injected library reads and writes.
#pragma once

#include "baton/look.hpp"
#include "core/files.hpp"
#include "tools/inject/request.hpp"

namespace baton::inject {

/// The module that links the libraries for picture files. Most programs never need it.
struct PicturesModule {
    Image (*read_picture)(const std::string& path);
    LayerImages (*read_layers)(const Look& look);
    std::string (*embedded_preset)(const Path& png);
    /// Saves a PNG in the folder "screenshots" of `parent`, and gives its path.
    Path (*save_screenshot)(Image image, const std::string& preset, const Path& parent);
};
const PicturesModule& pictures();

LookReloader follow_look(const Request& request);

}  // namespace baton::inject
