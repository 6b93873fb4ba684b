// The scenes in space: a sky, a mesh and sparks, and for the demo a ray-traced court around them.
#include <cmath>

#include "core/error.hpp"
#include "core/format.hpp"
#include "demo/scene/figure.hpp"
#include "demo/scene/kept_backdrop.hpp"
#include "demo/scene/scene.hpp"
#include "demo/scene/shot.hpp"
#include "demo/scene/sky.hpp"
#include "demo/scene/sparks.hpp"

namespace baton::scene {
namespace {

class Stage : public Scene {
public:
    explicit Stage(StageContents contents)
        : panorama_(std::move(contents.panorama)),
          studio_(contents.around == Surroundings::studio && panorama_.size.empty()),
          sun_(!studio_ && panorama_.size.empty()),
          court_(contents.around == Surroundings::court),
          figure_(contents.model),
          make_coarse_(std::move(contents.make_coarse)) {
        mesh = std::make_shared<const Mesh>(std::move(contents.model.mesh));
        movement = std::move(contents.model.movement);
        warnings = std::move(contents.model.warnings);
    }

    std::optional<FrameCamera> draw(const Canvas& canvas, const Camera& camera,
                                    const FrameTime& time, Detail detail) override {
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
        glBindBufferBase(GL_UNIFORM_BUFFER, 0, view_.get());
        glBindFramebuffer(GL_FRAMEBUFFER, canvas.framebuffer);
        glViewport(0, 0, canvas.size.width, canvas.size.height);
        const std::array<GLuint, 3> units{sky_.sharp.get(), sky_.blurred.get(), canvas.generated};
        glBindTextures(0, units.size(), units.data());
        glEnable(GL_DEPTH_TEST);
        if (detail == Detail::quick && !make_coarse_) detail = Detail::full;
        if (detail == Detail::quick && !coarse_figure_) coarse_figure_.emplace(make_coarse_());
        draw_backdrop(canvas, shot.block, detail);

        const bool deformed = !canvas.geometry.empty() && !canvas.geometry[0].cloud;
        if (detail != Detail::sky) {
            use_program("mesh.vert", "mesh.frag", detail == Detail::quick ? moving : everything);
            Figure& figure = detail == Detail::quick ? *coarse_figure_ : figure_;
            figure.draw({.time = time,
                         .eye = shot.block.eye,
                         .deformed = deformed ? std::optional(canvas.geometry[0]) : std::nullopt,
                         .follows = follows,
                         .wants_motion = canvas.input("motion") != 0});
        }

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
             defaults.camera.value(), {}, Detail::full);
        last_view_.reset();
    }

private:
    /// Which of the court's things a ray can meet.
    struct Things {
        bool standing;
        bool moving;
    };
    static constexpr Things nothing{false, false};
    static constexpr Things standing{true, false};
    static constexpr Things moving{false, true};
    static constexpr Things everything{true, true};

    void use_program(std::string_view vertex, std::string_view fragment, Things things) {
        const std::string defines = fmt::format(
            "#define COURT {:d}\n#define STUDIO {:d}\n#define STANDING {:d}\n#define MOVING {:d}",
            court_ && (things.standing || things.moving), studio_, things.standing, things.moving);
        gl::Program& program = programs_[std::string(vertex) + defines];
        if (!program)
            program = gl::make_program({{GL_VERTEX_SHADER, vertex}, {GL_FRAGMENT_SHADER, fragment}},
                                       defines);
        glUseProgram(program.get());
    }

    /// Leaves `view` in its buffer, and the depth test at "less".
    void draw_backdrop(const Canvas& canvas, const ViewBlock& view, Detail detail) {
        const auto set_view = [&](const ViewBlock& block) {
            glNamedBufferSubData(view_.get(), 0, sizeof block, &block);
        };
        const auto trace = [&](const ViewBlock& block) {
            set_view(block);
            glDrawArrays(GL_TRIANGLES, 0, 3);
        };
        glBindVertexArray(nothing_.get());
        glDepthFunc(GL_ALWAYS);
        use_program("quad.vert", "backdrop.frag",
                    detail == Detail::quick ? standing
                    : detail == Detail::sky ? nothing
                                            : everything);
        detail == Detail::quick ? kept_.draw(canvas, view, trace) : trace(view);
        glDepthFunc(GL_LESS);
        if (detail != Detail::quick) return;
        set_view(view);
        use_program("moving_things.vert", "backdrop.frag", moving);
        glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, 2);
    }

    Image panorama_;
    Sky sky_;
    bool studio_;
    bool sun_;
    bool court_;
    Figure figure_;
    std::function<media::Model()> make_coarse_;
    std::optional<Figure> coarse_figure_;
    std::map<std::string, gl::Program> programs_;  ///< By vertex shader and defines.
    KeptBackdrop kept_;
    Sparks sparks_;
    gl::Buffer view_ = gl::make_buffer(sizeof(ViewBlock), nullptr, GL_DYNAMIC_STORAGE_BIT);
    std::optional<FrameCamera> last_view_;
    int last_index_ = 0;
    gl::VertexArray nothing_ = gl::create<gl::VertexArray>(glCreateVertexArrays);
};

}  // namespace

std::unique_ptr<Scene> make_stage(StageContents contents) {
    return std::make_unique<Stage>(std::move(contents));
}

}  // namespace baton::scene
