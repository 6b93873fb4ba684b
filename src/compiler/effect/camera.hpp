// What a renderer gives beside the picture: the layers that describe surfaces, and the parts of the
// camera that a parameter can bind, as in `#bind parm view mat4 name=camera:view`.
#pragma once

#include <array>
#include <string_view>

namespace baton::effect {

struct CameraPart {
    /// How it depends on the edges and the pixels of the picture.
    enum class Space { view, to_clip, from_clip, pixels };

    std::string_view name;
    int first;  ///< The value's place in `CameraValues`.
    int components;
    Space space = Space::view;
};

constexpr std::array<CameraPart, 11> camera_parts{{
    {"camera:view", 0, 16},
    {"camera:projection", 16, 16, CameraPart::Space::to_clip},
    {"camera:inverse_view", 32, 16},
    {"camera:inverse_projection", 48, 16, CameraPart::Space::from_clip},
    {"camera:last_view", 64, 16},
    {"camera:last_projection", 80, 16, CameraPart::Space::to_clip},
    {"camera:to_last_clip", 96, 16, CameraPart::Space::to_clip},
    {"camera:near", 112, 1},
    {"camera:far", 113, 1},
    {"camera:jitter", 114, 2, CameraPart::Space::pixels},
    {"camera:last_jitter", 116, 2, CameraPart::Space::pixels},
}};

using CameraValues = std::array<float, 118>;

/// Null if there is none of that name.
constexpr const CameraPart* camera_part(std::string_view name) {
    for (const CameraPart& part : camera_parts) {
        if (part.name == name) return &part;
    }
    return nullptr;
}

}  // namespace baton::effect
