// The scenes in space: a sky, a mesh and sparks, and for the demo a ray-traced court around them.
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "io/model.hpp"
#include "scene/scene.hpp"
#include "scene/sky.hpp"

namespace baton::scene {
namespace {

/// The block `View` in shaders/view.glsl.
struct View {
    glm::mat4 to_clip;
    glm::vec4 eye;      ///< w: seconds.
    glm::vec4 forward;  ///< w: 1 if the canvas holds encoded values.
    glm::vec4 right;    ///< Scaled to the frame's edge. w: 1 if there is a sun.
    glm::vec4 up;       ///< w: the frame's height.
};

View view_of(const Canvas& canvas, const Camera& camera, double seconds, bool sun) {
    const double yaw = glm::radians(camera.yaw + camera.orbit * seconds);
    const double pitch = glm::radians(camera.pitch);
    const glm::dvec3 back(std::sin(yaw) * std::cos(pitch), std::sin(pitch),
                          std::cos(yaw) * std::cos(pitch));
    const glm::dvec3 right(std::cos(yaw), 0, -std::sin(yaw));
    const glm::dvec3 eye = glm::make_vec3(camera.target.data()) + camera.distance * back;
    const double aspect = static_cast<double>(canvas.size.width) / canvas.size.height;
    const double tangent = std::tan(glm::radians(camera.fov) / 2);
    return {glm::infinitePerspective(glm::radians(camera.fov), aspect, camera.distance / 50) *
                glm::lookAt(eye, eye - back, glm::dvec3(0, 1, 0)),
            {eye, seconds},
            {-back, is_encoded(canvas.format) ? 1 : 0},
            {right * tangent * aspect, sun ? 1 : 0},
            {glm::cross(back, right) * tangent, canvas.size.height}};
}

Camera framing(const Mesh& mesh) {
    glm::dvec3 low(1e300);
    glm::dvec3 high(-1e300);
    const std::vector<double>& p = mesh.attributes.at("P").values;
    for (std::size_t i = 0; i < p.size(); i += 3) {
        low = glm::min(low, glm::make_vec3(&p[i]));
        high = glm::max(high, glm::make_vec3(&p[i]));
    }
    const glm::dvec3 centre = (low + high) / 2.0;
    return {.yaw = 20,
            .pitch = 15,
            .distance = std::max(1.5 * glm::distance(low, high), 1e-6),
            .target = {centre.x, centre.y, centre.z}};
}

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

    void draw(const Canvas& canvas, const Camera& camera, double seconds) override {
        // Made here, so that exporting a mesh never pays for it.
        if (!sky_.sharp) sky_ = make_sky(std::exchange(panorama_, {}));
        const View view = view_of(canvas, camera, seconds, sun_);
        glNamedBufferSubData(view_.get(), 0, sizeof view, &view);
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
        draw_mesh(deformed ? canvas.geometry[0] : Geometry{rest_.get(), mesh->point_count()});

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
    }

private:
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
        for (GLuint attribute = 0; attribute < 4; ++attribute) {
            for (const gl::VertexArray* array : {&vertices_, &cloud_}) {
                if (attribute == 3 && array == &cloud_) continue;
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
    gl::Buffer view_ = gl::make_buffer(sizeof(View), nullptr, GL_DYNAMIC_STORAGE_BIT);
    gl::Buffer rest_;
    gl::Buffer indices_;
    std::vector<gl::Texture> textures_;
    gl::VertexArray nothing_ = gl::create<gl::VertexArray>(glCreateVertexArrays);
    gl::VertexArray vertices_ = gl::create<gl::VertexArray>(glCreateVertexArrays);
    gl::VertexArray cloud_ = gl::create<gl::VertexArray>(glCreateVertexArrays);
};

}  // namespace

Mesh make_grid(Size points) {
    Mesh mesh{.attributes = {}, .indices = {}, .face_size = 4};
    const auto add = [&](const char* name, std::initializer_list<double> value) {
        std::vector<double>& values = mesh.attributes[name].values;
        values.insert(values.end(), value);
    };
    const auto across = static_cast<std::uint32_t>(points.width);
    for (int z = 0; z < points.height; ++z) {
        for (int x = 0; x < points.width; ++x) {
            add("P", {10.0 * x / (points.width - 1) - 5, 0, 10.0 * z / (points.height - 1) - 5});
            add("N", {0, 1, 0});
            add("Cd", {0.5, 0.5, 0.5});
            const std::uint32_t at = z * across + x;
            if (x > 0 && z > 0)
                mesh.indices.insert(mesh.indices.end(), {at - across - 1, at - 1, at, at - across});
        }
    }
    return mesh;
}

std::unique_ptr<Scene> make_scene(const Preset& preset) {
    const bool demo = preset.scene.empty() || preset.scene == "demo";
    const bool grid = preset.scene == "grid";
    if (!demo && !grid && io::sniff(preset.scene) != io::FileKind::model)
        return make_picture_scene(io::read_picture(preset.scene));

    io::Model model;
    if (demo || grid) {
        model.mesh = make_grid(preset.grid.value_or(demo ? Size{96, 96} : Size{200, 200}));
        model.parts.push_back({.material = {.roughness = demo ? 0.06F : 0.3F}});
    } else {
        model = io::read_model(preset.scene);
    }
    Image panorama =
        preset.environment.empty() ? Image() : io::read_picture(preset.environment).image;
    auto stage = std::make_unique<Stage>(std::move(model), demo, std::move(panorama));
    stage->defaults = load_preset("dusk");
    stage->defaults.format = Format::rgba16f;
    if (demo) {
        stage->generator = {parse_chain({"noise:amount=1:scale=1.6:octaves=3:warp=0.9:speed=0.05"}),
                            {96, 96}};
    } else {
        stage->defaults.camera =
            grid ? Camera{.yaw = 20, .pitch = 30, .distance = 15, .target = {0, -0.8, 0}}
                 : framing(*stage->mesh);
        stage->defaults.deformers = Chain{};
    }
    return stage;
}

}  // namespace baton::scene
