// What a parameter can bind of the frame's camera, as in `#bind parm view mat4 name=camera:view`.
#pragma once

#include <array>
#include <string_view>

namespace baton::effect {

struct CameraPart {
    std::string_view name;
    int first;  ///< Its place in `CameraValues`.
    int components;
};
constexpr std::array<CameraPart, 11> camera_parts{{{"camera:view", 0, 16},
                                                   {"camera:projection", 16, 16},
                                                   {"camera:inverse_view", 32, 16},
                                                   {"camera:inverse_projection", 48, 16},
                                                   {"camera:last_view", 64, 16},
                                                   {"camera:last_projection", 80, 16},
                                                   {"camera:to_last_clip", 96, 16},
                                                   {"camera:near", 112, 1},
                                                   {"camera:far", 113, 1},
                                                   {"camera:jitter", 114, 2},
                                                   {"camera:last_jitter", 116, 2}}};
using CameraValues = std::array<float, 118>;

/// Null if there is none of that name.
constexpr const CameraPart* camera_part(std::string_view name) {
    for (const CameraPart& part : camera_parts) {
        if (part.name == name) return &part;
    }
    return nullptr;
}

}  // namespace baton::effect
