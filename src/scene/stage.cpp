// The scenes in space: a sky, a mesh and sparks, and for the demo a ray-traced court around them.
#include <cmath>

#include "core/error.hpp"
#include "core/format.hpp"
#include "scene/scene.hpp"
#include "scene/shot.hpp"
#include "scene/sky.hpp"

namespace baton::scene {
namespace {

class Stage : public Scene {
public:
    Stage(io::Model model, bool court, Image panorama)
        : parts_(std::move(model.parts)),
          panorama_(std::move(panorama)),
          sun_(panorama_.size.empty()) {
        const std::string defines = fmt::format("#define COURT {:d}", court);
        backdrop_ = gl::make_program(
            {{GL_VERTEX_SHADER, "quad.vert"}, {GL_FRAGMENT_SHADER, "backdrop.frag"}}, defines);
        surface_ = gl::make_program(
            {{GL_VERTEX_SHADER, "mesh.vert"}, {GL_FRAGMENT_SHADER, "mesh.frag"}}, defines);
        sparks_ = gl::make_program(
            {{GL_VERTEX_SHADER, "sparks.vert"}, {GL_FRAGMENT_SHADER, "sparks.frag"}});
        upload(model.mesh);
        for (const io::Model::Texture& from : model.textures) {
            const Size size = from.image.size;
            const GLuint name =
                textures_
                    .emplace_back(gl::make_texture(
                        Format::rgba8, size, std::ilogb(std::max(size.width, size.height)) + 1))
                    .get();
            gl::write_texture(name, {Format::rgba8, size}, from.image.pixels.data());
            glGenerateTextureMipmap(name);
            glTextureParameteri(name, GL_TEXTURE_WRAP_S, from.wrap[0]);
            glTextureParameteri(name, GL_TEXTURE_WRAP_T, from.wrap[1]);
        }
        mesh = std::make_shared<const Mesh>(std::move(model.mesh));
        warnings = std::move(model.warnings);
    }

    std::optional<FrameCamera> draw(const Canvas& canvas, const Camera& camera,
                                    const FrameTime& time) override {
        // Made here, so that exporting a mesh never pays for it.
        if (!sky_.sharp) sky_ = make_sky(std::exchange(panorama_, {}));
        // After a jump in time there is no last frame to have moved from, so the camera's is worked
        // out.
        const bool follows = last_view_ && (time.index == last_index_ + 1 || time.step == 0);
        if (!follows) last_view_ = shot_of(canvas, camera, time.seconds - time.step, sun_, {}).view;
        const Shot shot = shot_of(canvas, camera, time.seconds, sun_, last_view_);
        last_view_ = shot.view;
        last_index_ = time.index;
        glNamedBufferSubData(view_.get(), 0, sizeof shot.block, &shot.block);
        glBindBufferBase(GL_UNIFORM_BUFFER, 0, view_.get());
        glBindFramebuffer(GL_FRAMEBUFFER, canvas.framebuffer);
        glViewport(0, 0, canvas.size.width, canvas.size.height);
        const std::array<GLuint, 3> units{sky_.sharp.get(), sky_.blurred.get(), canvas.generated};
        glBindTextures(0, units.size(), units.data());
        glEnable(GL_DEPTH_TEST);
        glDepthFunc(GL_ALWAYS);
        glUseProgram(backdrop_.get());
        glBindVertexArray(nothing_.get());
        glDrawArrays(GL_TRIANGLES, 0, 3);
        glDepthFunc(GL_LESS);

        const bool deformed = !canvas.geometry.empty() && !canvas.geometry[0].cloud;
        const Geometry surface =
            deformed ? canvas.geometry[0] : Geometry{rest_.get(), mesh->point_count()};
        glVertexArrayVertexBuffer(vertices_.get(), 4,
                                  follows && last_points_ ? last_points_.get() : surface.buffer, 0,
                                  12);
        draw_mesh(surface);
        glVertexArrayVertexBuffer(vertices_.get(), 4, 0, 0, 12);
        keep_points(deformed && canvas.input("motion") != 0 ? std::optional(surface)
                                                            : std::nullopt);

        glUseProgram(sparks_.get());
        glEnable(GL_PROGRAM_POINT_SIZE);
        glEnable(GL_BLEND);
        glBlendFunc(GL_ONE, GL_ONE);
        glDepthMask(GL_FALSE);
        for (const Geometry& geometry : canvas.geometry) {
            if (!geometry.cloud) continue;
            attach(cloud_, geometry);
            glDrawArrays(GL_POINTS, 0, static_cast<GLsizei>(geometry.points));
        }
        glDepthMask(GL_TRUE);
        glDisable(GL_BLEND);
        glDisable(GL_DEPTH_TEST);
        // Lent objects may be deleted before the next frame, and a binding would keep their memory.
        for (const gl::VertexArray* array : {&cloud_, &vertices_})
            glVertexArrayVertexBuffers(array->get(), 0, 3, nullptr, nullptr, nullptr);
        glBindTextureUnit(2, 0);
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
        return shot.view;
    }

private:
    void keep_points(const std::optional<Geometry>& surface) {
        if (!surface) {
            last_points_ = {};
            return;
        }
        const std::size_t bytes = surface->points * 12;
        if (!last_points_) last_points_ = gl::make_buffer(bytes);
        glCopyNamedBufferSubData(surface->buffer, last_points_.get(), 0, 0,
                                 static_cast<GLsizeiptr>(bytes));
    }

    void upload(const Mesh& from) {
        std::vector<float> planes;
        for (const char* name : {"P", "N", "Cd", "uv"}) {
            const auto found = from.attributes.find(name);
            if (found != from.attributes.end())
                planes.insert(planes.end(), found->second.values.begin(),
                              found->second.values.end());
        }
        planes.resize(11 * from.point_count());
        rest_ = gl::make_buffer(planes.size() * sizeof(float), planes.data());
        std::vector<std::uint32_t> corners;
        for (std::size_t face = 0; face < from.indices.size(); face += from.face_size) {
            for (int k = 2; k < from.face_size; ++k) {
                corners.insert(corners.end(), {from.indices[face], from.indices[face + k - 1],
                                               from.indices[face + k]});
            }
        }
        if (parts_[0].indices == 0 && parts_.size() == 1) parts_[0].indices = corners.size();
        indices_ = gl::make_buffer(corners.size() * sizeof(std::uint32_t), corners.data());
        glVertexArrayElementBuffer(vertices_.get(), indices_.get());
        glVertexArrayVertexBuffer(vertices_.get(), 3, rest_.get(),
                                  static_cast<GLintptr>(from.point_count() * 36), 8);
        for (GLuint attribute = 0; attribute < 5; ++attribute) {
            for (const gl::VertexArray* array : {&vertices_, &cloud_}) {
                if (attribute >= 3 && array == &cloud_) continue;
                glEnableVertexArrayAttrib(array->get(), attribute);
                glVertexArrayAttribFormat(array->get(), attribute, attribute == 3 ? 2 : 3, GL_FLOAT,
                                          GL_FALSE, 0);
            }
        }
    }

    static void attach(const gl::VertexArray& array, const Geometry& geometry) {
        for (GLuint plane = 0; plane < 3; ++plane) {
            glVertexArrayVertexBuffer(array.get(), plane, geometry.buffer,
                                      static_cast<GLintptr>(plane * geometry.points * 12), 12);
        }
        glBindVertexArray(array.get());
    }

    void draw_mesh(const Geometry& geometry) const {
        glUseProgram(surface_.get());
        attach(vertices_, geometry);
        for (const auto& [first, count, m] : parts_) {
            glUniform4fv(0, 1, m.colour.data());
            glUniform3fv(1, 1, m.emission.data());
            glUniform3f(2, m.metallic, m.roughness, m.cutoff);
            const std::array maps{m.colour_texture, m.metal_rough_texture, m.emission_texture,
                                  m.normal_texture};
            glUniform4iv(3, 1, maps.data());
            for (GLuint i = 0; i < maps.size(); ++i)
                glBindTextureUnit(3 + i, maps[i] < 0 ? 0 : textures_[maps[i]].get());
            glDrawElements(GL_TRIANGLES, static_cast<GLsizei>(count), GL_UNSIGNED_INT,
                           reinterpret_cast<void*>(first * sizeof(std::uint32_t)));
        }
    }

    std::vector<io::Model::Part> parts_;
    Image panorama_;
    Sky sky_;
    bool sun_;
    gl::Program backdrop_;
    gl::Program surface_;
    gl::Program sparks_;
    gl::Buffer view_ = gl::make_buffer(sizeof(ViewBlock), nullptr, GL_DYNAMIC_STORAGE_BIT);
    std::optional<FrameCamera> last_view_;
    int last_index_ = 0;
    gl::Buffer last_points_;  ///< Only while a deformed mesh's motion is wanted.
    gl::Buffer rest_;
    gl::Buffer indices_;
    std::vector<gl::Texture> textures_;
    gl::VertexArray nothing_ = gl::create<gl::VertexArray>(glCreateVertexArrays);
    gl::VertexArray vertices_ = gl::create<gl::VertexArray>(glCreateVertexArrays);
    gl::VertexArray cloud_ = gl::create<gl::VertexArray>(glCreateVertexArrays);
};

}  // namespace

std::unique_ptr<Scene> make_stage(io::Model model, bool court, Image panorama) {
    return std::make_unique<Stage>(std::move(model), court, std::move(panorama));
}

}  // namespace baton::scene
