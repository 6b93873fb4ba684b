#include "demo/scene/figure.hpp"

#include <algorithm>
#include <cmath>
#include <glm/gtc/type_ptr.hpp>

namespace baton::scene {
namespace {

/// The inputs of shaders/mesh.vert. Each has the binding of its own number.
enum Input : GLuint { P, N, Cd, uv, uv2, alpha, last_P, move_P, move_N, last_move_P };

gl::Texture make_map(const media::Model::Texture& from) {
    const Size size = from.image.size;
    gl::Texture texture = gl::make_texture_name();
    const GLuint name = texture.get();
    glTextureStorage2D(name, std::ilogb(std::max(size.width, size.height)) + 1,
                       from.srgb ? GL_SRGB8_ALPHA8 : GL_RGBA8, size.width, size.height);
    gl::write_texture(name, {Format::rgba8, size}, from.image.pixels.data());
    glGenerateTextureMipmap(name);
    glTextureParameteri(name, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glTextureParameteri(name, GL_TEXTURE_MAG_FILTER, from.nearest ? GL_NEAREST : GL_LINEAR);
    for (int axis = 0; axis < 2; ++axis) {
        const int wrap = from.wrap[axis];
        glTextureParameteri(
            name, axis == 0 ? GL_TEXTURE_WRAP_S : GL_TEXTURE_WRAP_T,
            wrap == GL_CLAMP_TO_EDGE || wrap == GL_MIRRORED_REPEAT ? wrap : GL_REPEAT);
    }
    return texture;
}

}  // namespace

void bind_attribute(const gl::VertexArray& array, GLuint input, int components, GLuint buffer,
                    std::size_t first_float) {
    glEnableVertexArrayAttrib(array.get(), input);
    glVertexArrayAttribFormat(array.get(), input, components, GL_FLOAT, GL_FALSE, 0);
    glVertexArrayVertexBuffer(array.get(), input, buffer, static_cast<GLintptr>(4 * first_float),
                              4 * components);
}

void attach(const gl::VertexArray& array, const Geometry& geometry) {
    for (const GLuint plane : {P, N, Cd})
        bind_attribute(array, plane, 3, geometry.buffer, 3 * geometry.points * plane);
    glBindVertexArray(array.get());
}

void blend_only_colour(bool on) {
    (on ? glEnable : glDisable)(GL_BLEND);
    const GLboolean writes = on ? GL_FALSE : GL_TRUE;
    glDepthMask(writes);
    for (GLuint layer = 1; layer < 4; ++layer) glColorMaski(layer, writes, writes, writes, writes);
}

Figure::Figure(const media::Model& model)
    : points_(model.mesh.point_count()), movement_(model.movement) {
    upload(model.mesh);
    std::ranges::transform(model.textures, std::back_inserter(textures_), make_map);
    const std::vector<double>& positions = model.mesh.attributes.at("P").values;
    for (const media::Model::Part& from : model.parts) {
        Part& part = (from.material.blended ? blended_ : solid_).emplace_back(Part{from});
        for (std::size_t i = 0; part.material.blended && i < part.indices; ++i) {
            const std::size_t point = model.mesh.indices[part.first_index + i];
            part.centre +=
                glm::make_vec3(&positions[3 * point]) / static_cast<double>(part.indices);
        }
    }
}

void Figure::upload(const Mesh& mesh) {
    std::vector<float> planes;
    std::vector<std::size_t> starts;
    constexpr std::array<int, 6> components{3, 3, 3, 2, 2, 1};
    for (const char* name : {"P", "N", "Cd", "uv", "uv2", "Alpha"}) {
        const std::size_t end = planes.size() + components[starts.size()] * points_;
        starts.push_back(planes.size());
        if (const auto found = mesh.attributes.find(name); found != mesh.attributes.end())
            planes.insert(planes.end(), found->second.values.begin(), found->second.values.end());
        planes.resize(end, 1);
    }
    rest_ = gl::make_buffer(planes.size() * sizeof(float), planes.data());
    for (const GLuint input : {uv, uv2, alpha})
        bind_attribute(vertices_, input, components[input], rest_.get(), starts[input]);
    std::vector<std::uint32_t> corners;
    for (std::size_t face = 0; face < mesh.indices.size(); face += mesh.face_size) {
        for (int k = 2; k < mesh.face_size; ++k)
            corners.insert(corners.end(), {mesh.indices[face], mesh.indices[face + k - 1],
                                           mesh.indices[face + k]});
    }
    indices_ = gl::make_buffer(corners.size() * sizeof(std::uint32_t), corners.data());
    glVertexArrayElementBuffer(vertices_.get(), indices_.get());
    if (!movement_) return;
    moved_ = gl::make_buffer(9 * points_ * sizeof(float), nullptr, GL_DYNAMIC_STORAGE_BIT);
    for (const GLuint input : {move_P, move_N, last_move_P})
        bind_attribute(vertices_, input, 3, moved_.get(), 3 * points_ * (input - move_P));
}

void Figure::animate(const FrameTime& time) {
    const media::Pose now = movement_(time.seconds);
    const media::Pose before = time.step == 0 ? now : movement_(time.seconds - time.step);
    std::vector<float> planes;
    for (const auto* list : {&now.positions, &now.normals, &before.positions})
        planes.insert(planes.end(), list->begin(), list->end());
    glNamedBufferSubData(moved_.get(), 0, std::ssize(planes) * 4, planes.data());
}

void Figure::draw(const Moment& moment) {
    if (movement_) animate({moment.time.seconds, moment.wants_motion ? moment.time.step : 0});
    const Geometry surface = moment.deformed.value_or(Geometry{rest_.get(), points_});
    bind_attribute(vertices_, last_P, 3,
                   moment.follows && last_points_ ? last_points_.get() : surface.buffer, 0);
    attach(vertices_, surface);
    for (const Part& part : solid_) draw(part);

    // From the back, and over the colour only.
    std::ranges::stable_sort(
        blended_, {}, [&](const Part& part) { return -glm::distance(part.centre, moment.eye); });
    blend_only_colour(true);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    for (const Part& part : blended_) draw(part);
    blend_only_colour(false);
    glDisable(GL_CULL_FACE);

    // Lent objects may be deleted before the next frame, and a binding would keep their memory.
    for (const GLuint input : {P, N, Cd, last_P})
        glVertexArrayVertexBuffer(vertices_.get(), input, 0, 0, 12);
    keep_points(moment.wants_motion ? moment.deformed : std::nullopt);
}

void Figure::draw(const Part& part) const {
    const media::Material& m = part.material;
    glUniform4fv(0, 1, m.colour.data());
    glUniform3fv(1, 1, m.emission.data());
    glUniform4f(2, m.metallic, m.roughness, m.bumpiness, m.occlusion_strength);
    glUniform3f(3, m.cutoff, m.blended ? 1 : 0, m.unlit ? 1 : 0);
    for (int slot = 0; slot < media::Material::slots; ++slot) {
        const media::Map& map = m.maps[slot];
        glUniform1i(4 + slot, map.texture < 0 ? -1 : map.uv_set);
        glUniformMatrix3x2fv(4 + media::Material::slots + slot, 1, GL_FALSE, map.transform.data());
        glBindTextureUnit(3 + slot, map.texture < 0 ? 0 : textures_[map.texture].get());
    }
    const auto triangles = [&](GLenum hidden) {
        (hidden == GL_NONE ? glDisable : glEnable)(GL_CULL_FACE);
        if (hidden != GL_NONE) glCullFace(hidden);
        glDrawElements(GL_TRIANGLES, static_cast<GLsizei>(part.indices), GL_UNSIGNED_INT,
                       reinterpret_cast<void*>(part.first_index * sizeof(std::uint32_t)));
    };
    // The far side of a glass must be there before its near side is laid over it.
    if (m.double_sided && m.blended) triangles(GL_FRONT);
    triangles(m.double_sided && !m.blended ? GL_NONE : GL_BACK);
}

void Figure::keep_points(const std::optional<Geometry>& surface) {
    if (!surface) {
        last_points_ = {};
        return;
    }
    const std::size_t bytes = surface->points * 12;
    if (!last_points_) last_points_ = gl::make_buffer(bytes);
    glCopyNamedBufferSubData(surface->buffer, last_points_.get(), 0, 0,
                             static_cast<GLsizeiptr>(bytes));
}

}  // namespace baton::scene
