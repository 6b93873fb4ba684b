// Meshes in files: glTF in, OBJ out.
#pragma once

#include <array>

#include "baton/image.hpp"
#include "core/files.hpp"

namespace baton::io {

/// glTF's metallic-roughness material. A texture is an index into `Model::textures`, or -1.
struct Material {
    std::array<float, 4> colour{1, 1, 1, 1};
    std::array<float, 3> emission{};
    float metallic = 0;
    float roughness = 0.5F;
    float cutoff = 0;  ///< Fragments with less alpha are not drawn.
    int colour_texture = -1;
    int metal_rough_texture = -1;
    int emission_texture = -1;
    int normal_texture = -1;
};

struct Model {
    struct Texture {
        Image image;  ///< RGBA8, top row first, as glTF's coordinates expect.
        std::array<int, 2> wrap{};
    };
    struct Part {
        std::size_t first_index = 0;
        std::size_t indices = 0;
        Material material;
    };

    Mesh mesh;  ///< Triangles in world space, with P, N, Cd and uv.
    std::vector<Part> parts;
    std::vector<Texture> textures;
    std::vector<std::string> warnings;
    std::vector<Path> side_files;  ///< The buffers and pictures that were read with it.
};

Model read_model(const Path& path);

/// `positions` and `normals` are packed xyzxyz; the faces are the mesh's.
std::string encode_obj(const Mesh& mesh, const std::vector<double>& positions,
                       const std::vector<double>& normals);

}  // namespace baton::io
