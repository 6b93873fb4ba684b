// A look, saved as TOML: the scene, the camera, the chains and their values.
#pragma once

#include <array>
#include <span>

#include "baton/settings.hpp"

namespace baton {

/// Orbits `target`. Angles are in degrees.
struct Camera {
    double yaw = 0;
    double pitch = 10;
    double distance = 10;
    std::array<double, 3> target{};
    double fov = 40;   ///< From bottom to top.
    double orbit = 0;  ///< Added to `yaw` each second.

    bool operator==(const Camera&) const = default;
};

/// What it leaves unset comes from the scene. Paths in it are absolute or from the current folder.
struct Preset {
    std::string description{};
    std::string scene{};        ///< "demo", "grid", or the path of a picture, clip or model.
    std::string environment{};  ///< The path of a panorama.
    std::optional<Camera> camera{};
    std::optional<Size> size{};
    std::optional<Size> grid{};  ///< The grid scene's points along x and z.
    double time = 0;
    int frame = 0;  ///< `@Frame` at `time`.
    std::optional<Format> format{};
    std::optional<Chain> effects{};
    std::optional<Chain> deformers{};
    int iterations = 1;
    int precision = 32;
    std::map<std::string, std::string> layers{};  ///< The path of each picture.
    std::optional<Alpha> alpha{};                 ///< Overrides the alpha of the scene's file.
    std::string in_space{};       ///< Overrides a picture's colour space, as with "p3".
    Keys camera_keys{};           ///< By the names of `Camera`'s members.
    std::optional<double> fps{};  ///< The rate of numbered pictures. Default: 24.

    bool operator==(const Preset&) const = default;
};

/// A camera's members by name, as `Preset::camera_keys` has them.
BATON_API std::map<std::string, std::span<double>> members_of(Camera& camera);

/// Kernel files and plug-ins can do whatever a program can. Unless they are allowed, a preset that
/// names one outside the user's own effects folder is refused.
enum class NativeCode { refused, allowed };

/// Loads a file, or one of the built-in looks by its name, such as "noir".
BATON_API Preset load_preset(const std::string& name_or_path,
                             NativeCode native = NativeCode::refused);
/// `origin` is the file that the text is from: errors name it, and relative paths start beside it.
BATON_API Preset parse_preset(const std::string& text, const std::string& origin,
                              NativeCode native = NativeCode::refused);
/// The text for a file at `destination`. Paths are written relative to it, or absolute if it is
/// empty.
BATON_API std::string spell_preset(const Preset& preset, const std::string& destination);

/// The text of the preset file `origin`, changed only where `wanted` differs from what it says. Its
/// comments and its layout stay. Throws if `text` is no preset.
BATON_API std::string edit_preset(const std::string& text, const std::string& origin,
                                  const Preset& wanted);

}  // namespace baton
