// A picture or a clip as a scene.
#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/format.hpp"
#include "demo/scene/scene.hpp"
#include "device/gl/objects.hpp"

namespace baton::scene {
namespace {

class PictureScene : public Scene {
public:
    explicit PictureScene(media::Picture picture)
        : image_(std::move(picture.image)), unread_(std::move(picture.passes)) {
        defaults = {.size = image_.size,
                    .format = media::working_format(image_.format),
                    .effects = picture.origin.space.is_hdr()
                                   ? hdr_chain(picture.origin.peak)
                                   : default_effects(picture.origin.is_float),
                    .deformers = Chain{}};
        origin = picture.origin;
        alpha = image_.format.alpha;
        stored = ImageDescription(
            image_.format == Format::rgba16 ? Format::rgba32f : image_.format.storage,
            space_of(image_.format), alpha);
        overscan = picture.overscan;
        warnings = std::move(picture.notes);
        for (const auto& [name, read] : unread_) passes.push_back(name);
    }

    std::optional<FrameCamera> draw(const Canvas& canvas, const Camera&, const FrameTime& time,
                                    Detail /*detail*/) override {
        if (clip) turn_to(clip->timeline().index_at(time.seconds), clip->field_at(time.seconds));
        canvas.size == image_.size ? copy(canvas) : draw_scaled(canvas);
        for (const InputTexture& input : canvas.inputs) {
            if (std::ranges::count(passes, input.name) == 0) continue;
            const Image& image = pass(std::string(input.name), canvas.size);
            gl::write_texture(input.texture, {image.format, image.size}, image.pixels.data());
        }
        return {};
    }

    [[nodiscard]] Image read_pass(const std::string& name) const override {
        return unread_.at(name)();
    }

    void play(std::shared_ptr<video::Clip> frames) {
        clip = std::move(frames);
        stored.reset();
        warnings.insert(warnings.end(), clip->notes().begin(), clip->notes().end());
        // One opaque picture says nothing of the next.
        if (clip->movie() == nullptr && alpha == Alpha::opaque)
            alpha = origin.is_float ? Alpha::premultiplied : Alpha::straight;
    }

private:
    /// A canvas that was made for a clip's first picture must not lose part of a later one.
    void check_likeness(const Image& image, int number) const {
        if (sets_size && image.size != defaults.size)
            bad_input(
                "frame {} is {}x{}, unlike the first; give the files as a list of stills, or add "
                "--size",
                number, image.size.width, image.size.height);
        if (sets_format && bytes_per_pixel(media::working_format(image.format)) >
                               bytes_per_pixel(defaults.format.value()))
            bad_input("frame {} has more bits than the first; add --format rgba32f", number);
    }

    void turn_to(int index, Field field) {
        if (index == index_ && field == field_) return;
        media::Picture picture = clip->picture(index, field);
        check_likeness(picture.image, clip->timeline().number(index));
        for (const std::string& name : passes) {
            if (picture.passes.contains(name)) continue;
            picture.passes[name] = [name, number = clip->timeline().number(index)]() -> Image {
                bad_input("frame {} lacks the {} pass that the first one has", number, name);
            };
        }
        index_ = index;
        field_ = field;
        image_ = std::move(picture.image);
        unread_ = std::move(picture.passes);
        origin = std::move(picture.origin);
        converted_ = {};
        read_.clear();
        texture_ = {};
    }

    /// It is read when an effect first binds it. At another size each pixel takes the nearest one,
    /// since an average of two depths is a surface that is not there.
    const Image& pass(const std::string& name, Size size) {
        Image& known = read_[name];
        if (known.size == size) return known;
        const Image whole = read_pass(name);
        known = Image::zeroed(size, pass_format(name));
        const auto under = [](std::size_t at, int from, int to) {
            return (2 * at + 1) * to / (2UL * from);
        };
        for (std::size_t i = 0; i < size.area(); ++i) {
            Pixel pixel = stored_pixel(
                whole, under(i / size.width, size.height, whole.size.height) * whole.size.width +
                           under(i % size.width, size.width, whole.size.width));
            if (name == "motion") {
                pixel[0] *= static_cast<float>(size.width) / static_cast<float>(whole.size.width);
                pixel[1] *= static_cast<float>(size.height) / static_cast<float>(whole.size.height);
            }
            store_pixel(known, i, pixel);
        }
        return known;
    }

    /// At its own size the picture is not drawn, so that every bit arrives.
    void copy(const Canvas& canvas) {
        const auto fits = [&](const Image& image) {
            return !image.pixels.empty() && image.format == canvas.format.storage &&
                   space_of(image.format) == space_of(canvas.format) && !image.format.top_row_first;
        };
        if (!fits(image_) && !fits(converted_)) converted_ = converted(image_, canvas.format);
        const Image& source = fits(image_) ? image_ : converted_;
        gl::write_texture(canvas.colour, {source.format, source.size}, source.pixels.data());
    }

    void draw_scaled(const Canvas& canvas) {
        if (!texture_) {
            // In linear light, with nothing in it that filtering would spread.
            Image linear = converted(image_, Format::rgba32f);
            for (std::size_t i = 0; i < linear.size.area(); ++i) {
                Pixel pixel = stored_pixel(linear, i);
                for (float& v : pixel)
                    v = std::isfinite(v) ? v : std::isnan(v) ? 0 : std::copysign(half_max, v);
                for (int c = 0; alpha == Alpha::straight && c < 3; ++c) pixel[c] *= pixel[3];
                store_pixel(linear, i, pixel);
            }
            texture_ = gl::make_texture(linear);
        }
        if (!program_) {
            program_ = gl::make_program(
                {{GL_VERTEX_SHADER, "quad.vert"}, {GL_FRAGMENT_SHADER, "picture.frag"}});
            vertices_ = gl::create<gl::VertexArray>(glCreateVertexArrays);
        }
        glBindFramebuffer(GL_FRAMEBUFFER, canvas.framebuffer);
        glViewport(0, 0, canvas.size.width, canvas.size.height);
        glUseProgram(program_.get());
        glUniform1i(0, is_encoded(canvas.format) ? 1 : 0);
        glUniform1i(1, alpha == Alpha::straight ? 1 : 0);
        glBindTextureUnit(0, texture_.get());
        glBindVertexArray(vertices_.get());
        glDrawArrays(GL_TRIANGLES, 0, 3);
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
    }

    int index_ = 0;  ///< In the clip.
    Field field_ = Field::none;
    Image image_;
    Image converted_;
    std::map<std::string, std::function<Image()>> unread_;
    std::map<std::string, Image> read_;
    gl::Texture texture_;
    gl::Program program_;
    gl::VertexArray vertices_;
};

}  // namespace

std::unique_ptr<Scene> make_picture_scene(media::Picture picture) {
    return std::make_unique<PictureScene>(std::move(picture));
}

std::unique_ptr<Scene> make_clip_scene(std::shared_ptr<video::Clip> clip) {
    auto scene = std::make_unique<PictureScene>(clip->picture(0));
    scene->play(std::move(clip));
    return scene;
}

}  // namespace baton::scene
