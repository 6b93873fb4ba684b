// Meshes in files: glTF in, OBJ out.
#pragma once

#include <array>
#include <functional>

#include "baton/image.hpp"
#include "core/files.hpp"

namespace baton::media {

/// Where a material reads a texture.
struct Map {
    int texture = -1;  ///< Into `Model::textures`; -1 for none.
    int uv_set = 0;
    std::array<float, 6> transform{1, 0, 0, 1, 0, 0};  ///< Three columns, the last being a move.
};

/// glTF's metallic-roughness material.
struct Material {
    enum Slot { base, metal_rough, emissive, normal, occlusion, slots };

    std::array<float, 4> colour{1, 1, 1, 1};
    std::array<float, 3> emission{};
    float metallic = 0;
    float roughness = 0.5F;
    float cutoff = 0;  ///< Fragments with less alpha are not drawn.
    float bumpiness = 1;
    float occlusion_strength = 1;
    bool blended = false;
    bool double_sided = false;
    bool unlit = false;
    std::array<Map, slots> maps{};
};

/// A position and a normal for each point, packed xyzxyz.
struct Pose {
    std::vector<double> positions;
    std::vector<double> normals;
};

struct Model {
    struct Texture {
        Image image;  ///< RGBA8, top row first, as glTF's coordinates expect.
        bool srgb = false;
        bool nearest = false;
        std::array<int, 2> wrap{};
    };
    struct Part {
        std::size_t first_index = 0;
        std::size_t indices = 0;
        Material material;
    };

    Mesh mesh;  ///< Triangles in world space at time 0, with P, N, Cd, Alpha, uv and uv2.
    /// How far the first animation has moved the mesh at a time. It repeats. Null if there is none.
    std::function<Pose(double seconds)> movement;
    double duration = 0;
    std::vector<Part> parts;
    std::vector<Texture> textures;
    std::vector<std::string> warnings;
    std::vector<Path> side_files;  ///< The buffers and pictures that were read with it.
};

Model read_model(const Path& path);

/// `positions` and `normals` are packed xyzxyz; the faces are the mesh's.
std::string encode_obj(const Mesh& mesh, const std::vector<double>& positions,
                       const std::vector<double>& normals);

}  // namespace baton::media
