// The light that surrounds a scene, as latitude-longitude textures.
#pragma once

#include "device/gl/objects.hpp"

namespace baton::scene {

struct Sky {
    gl::Texture sharp;
    gl::Texture blurred;  ///< Each mip level reflects in a rougher surface.
};

/// From a panorama, or else as the shader `painter` paints it. The sunset's sun is not in the
/// textures.
Sky make_sky(Image panorama, std::string_view painter);

}  // namespace baton::scene
