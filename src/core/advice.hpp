// Cures that name a setting. The library's callers have no flags, so its messages use these words,
// and the program respells them for its command line.
#pragma once

#include <string>
#include <string_view>

namespace baton::advice {

constexpr std::string_view choose_device = "choose that GPU as the device";
constexpr std::string_view use_glx = "use a GLX context";
constexpr std::string_view use_opencl = "use the opencl back end";
constexpr std::string_view use_floats = "use a precision of 32";
constexpr std::string_view as_deformer = "put it among the deformers";
constexpr std::string_view as_effect = "put it among the effects";
constexpr std::string_view give_camera = "say in the settings that frames have a camera";
/// The layer's name and a closing quote follow.
constexpr std::string_view give_layer = "give a picture as the layer '";

}  // namespace baton::advice
