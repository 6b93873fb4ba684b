// A model on the GPU: its points, materials and textures, and the drawing of them.
#pragma once

#include <glm/glm.hpp>

#include "baton/pipeline.hpp"
#include "device/gl/objects.hpp"
#include "media/models/model.hpp"

namespace baton::scene {

/// Makes a vertex shader's input read floats that are packed tightly.
void bind_attribute(const gl::VertexArray& array, GLuint input, int components, GLuint buffer,
                    std::size_t first_float);

/// Reads P, N and Cd from the geometry as attributes 0 to 2, and binds the array.
void attach(const gl::VertexArray& array, const Geometry& geometry);

/// While it is on, drawing is blended into the colour, and leaves the depth and the other layers
/// alone.
void blend_only_colour(bool on);

class Figure {
public:
    explicit Figure(const media::Model& model);

    struct Moment {
        FrameTime time;
        glm::vec3 eye;
        std::optional<Geometry> deformed;
        bool follows = false;  ///< The last frame that was drawn is the one before this.
        bool wants_motion = false;
    };
    /// Into the bound framebuffer, with the depth test on, and shaders/mesh.* and the view's block
    /// bound.
    void draw(const Moment& moment);

private:
    struct Part : media::Model::Part {
        glm::vec3 centre{};
    };

    void upload(const Mesh& mesh);
    void animate(const FrameTime& time);
    void draw(const Part& part) const;
    void keep_points(const std::optional<Geometry>& surface);

    std::vector<Part> solid_;
    std::vector<Part> blended_;
    std::vector<gl::Texture> textures_;
    std::size_t points_;
    std::function<media::Pose(double)> movement_;
    gl::Buffer rest_;
    gl::Buffer indices_;
    gl::Buffer moved_;        ///< By the animation: P and N now, then P a frame ago.
    gl::Buffer last_points_;  ///< Only while a deformed mesh's motion is wanted.
    gl::VertexArray vertices_ = gl::create<gl::VertexArray>(glCreateVertexArrays);
};

}  // namespace baton::scene
