// The scenes in space: a sky, a mesh and sparks, and for the demo a ray-traced court around them.
#include <cmath>

#include "core/error.hpp"
#include "core/format.hpp"
#include "demo/scene/figure.hpp"
#include "demo/scene/scene.hpp"
#include "demo/scene/shot.hpp"
#include "demo/scene/sky.hpp"
#include "demo/scene/sparks.hpp"

namespace baton::scene {
namespace {

class Stage : public Scene {
public:
    Stage(media::Model model, Surroundings around, Image panorama)
        : panorama_(std::move(panorama)),
          studio_(around == Surroundings::studio && panorama_.size.empty()),
          sun_(!studio_ && panorama_.size.empty()),
          defines_(defines_for(around == Surroundings::court)),
          figure_(model, defines_) {
        mesh = std::make_shared<const Mesh>(std::move(model.mesh));
        movement = std::move(model.movement);
        warnings = std::move(model.warnings);
    }

    std::optional<FrameCamera> draw(const Canvas& canvas, const Camera& camera,
                                    const FrameTime& time) override {
        // Made here, so that exporting a mesh never pays for it.
        if (!sky_.sharp)
            sky_ = make_sky(std::exchange(panorama_, {}), studio_ ? "studio.comp" : "sunset.comp");
        // After a jump in time there is no last frame to have moved from, so the camera's is worked
        // out.
        const bool follows = last_view_ && (time.index == last_index_ + 1 || time.step == 0);
        if (!follows) last_view_ = shot_of(canvas, camera, time.seconds - time.step, sun_, {}).view;
        Shot shot = shot_of(canvas, camera, time.seconds, sun_, last_view_);
        shot.block.last.x = static_cast<float>(time.seconds - time.step);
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
        gl::Program& backdrop = sky_only ? bare_backdrop_ : backdrop_;
        if (!backdrop)
            backdrop = gl::make_program(
                {{GL_VERTEX_SHADER, "quad.vert"}, {GL_FRAGMENT_SHADER, "backdrop.frag"}},
                sky_only ? defines_for(false) : defines_);
        glUseProgram(backdrop.get());
        glBindVertexArray(nothing_.get());
        glDrawArrays(GL_TRIANGLES, 0, 3);
        glDepthFunc(GL_LESS);

        const bool deformed = !canvas.geometry.empty() && !canvas.geometry[0].cloud;
        if (!sky_only)
            figure_.draw({.time = time,
                          .eye = shot.block.eye,
                          .deformed = deformed ? std::optional(canvas.geometry[0]) : std::nullopt,
                          .follows = follows,
                          .wants_motion = canvas.input("motion") != 0});

        sparks_.draw(canvas, follows);
        glDisable(GL_DEPTH_TEST);
        // Lent objects may be deleted before the next frame, and a binding would keep their memory.
        glBindTextureUnit(2, 0);
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
        return shot.view;
    }

    /// A driver makes a shader's machine code at its first draw, for the formats that are bound.
    void rehearse(Format format) override {
        constexpr Size size{1, 1};
        const gl::Texture colour = gl::make_texture(format, size);
        const auto z_buffer = gl::make_z_buffer(size);
        const gl::Framebuffer target =
            gl::make_framebuffer(std::array{colour.get()}, z_buffer.get());
        const gl::Texture generated = generator.chain.empty()
                                          ? gl::Texture{}
                                          : gl::make_texture(Format::rgba16f, generator.size);
        draw({.size = size, .framebuffer = target.get(), .generated = generated.get()},
             defaults.camera.value(), {});
        last_view_.reset();
    }

private:
    [[nodiscard]] std::string defines_for(bool court) const {
        return fmt::format("#define COURT {:d}\n#define STUDIO {:d}", court, studio_);
    }

    Image panorama_;
    Sky sky_;
    bool studio_;
    bool sun_;
    std::string defines_;
    Figure figure_;
    gl::Program backdrop_;
    gl::Program bare_backdrop_;
    Sparks sparks_;
    gl::Buffer view_ = gl::make_buffer(sizeof(ViewBlock), nullptr, GL_DYNAMIC_STORAGE_BIT);
    std::optional<FrameCamera> last_view_;
    int last_index_ = 0;
    gl::VertexArray nothing_ = gl::create<gl::VertexArray>(glCreateVertexArrays);
};

}  // namespace

std::unique_ptr<Scene> make_stage(media::Model model, Surroundings around, Image panorama) {
    return std::make_unique<Stage>(std::move(model), around, std::move(panorama));
}

}  // namespace baton::scene
