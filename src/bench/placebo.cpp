#include "bench/placebo.hpp"

#include "core/error.hpp"

#if __has_include(<libplacebo/opengl.h>)
#include <libplacebo/opengl.h>
#include <libplacebo/renderer.h>

#include "bench/measure.hpp"
#include "core/format.hpp"
#include "core/shared_library.hpp"
#include "core/timing.hpp"
#include "gl/context.hpp"
#include "gl/objects.hpp"

namespace baton::bench {
namespace {

/// libplacebo's frames around textures that rotate, so that no cache holds the next one.
class Placebo : Pinned {
public:
    explicit Placebo(const Image& picture) : size_(picture.size) {
        pl_opengl_params options{};
        options.allow_software = true;
        gl_ = {pl_opengl_create(nullptr, &options),
               [this](pl_opengl gl) { pl_opengl_destroy(&gl); }};
        if (!gl_) unavailable("libplacebo cannot use this GL context");
        renderer_ = {pl_renderer_create(nullptr, gl_->gpu),
                     [this](pl_renderer renderer) { pl_renderer_destroy(&renderer); }};
        for (int i = 0; i < 4; ++i) {
            pl_frame& in = add_frame(gl::make_texture(picture), GL_RGBA16F);
            in.color.transfer = PL_COLOR_TRC_LINEAR;
            in.color.hdr.max_luma = 16 * PL_COLOR_SDR_WHITE;
            pl_frame& out = add_frame(gl::make_texture(Format::rgba8, size_), GL_RGBA8);
            out.color.transfer = PL_COLOR_TRC_SRGB;
            out.repr.bits.color_depth = out.repr.bits.sample_depth = 8;
            if (!out.planes[0].texture->params.storable)
                unavailable("libplacebo cannot store to an RGBA8 texture here");
        }
    }

    [[nodiscard]] pl_render_params parameters(bool delayed) const {
        pl_render_params wanted = *pl_render_fast_params;
        wanted.peak_detect_params = pl_peak_detect_default_params;
        wanted.dither_params = pl_dither_default_params;
// Newer versions still honour these two, and older ones have nothing else.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
        wanted.allow_delayed_peak_detect = delayed;
        wanted.skip_target_clearing = true;
#pragma GCC diagnostic pop
        return wanted;
    }

    void render(int turn, const pl_render_params& wanted) const {
        const std::size_t in = 2 * static_cast<std::size_t>(turn) % frames_.size();
        if (!pl_render_image(renderer_.get(), &frames_[in], &frames_[in + 1], &wanted))
            driver_failure("pl_render_image failed");
    }

    [[nodiscard]] Image result() const {
        return gl::read_image(textures_[1].get(), Format::rgba8, size_);
    }

private:
    pl_frame& add_frame(gl::Texture texture, int format) {
        pl_opengl_wrap_params wrap{};
        wrap.texture = textures_.emplace_back(std::move(texture)).get();
        wrap.width = size_.width;
        wrap.height = size_.height;
        wrap.target = GL_TEXTURE_2D;
        wrap.iformat = format;
        wrapped_.emplace_back(pl_opengl_wrap(gl_->gpu, &wrap),
                              [this](pl_tex wrapper) { pl_tex_destroy(gl_->gpu, &wrapper); });
        if (!wrapped_.back()) driver_failure("pl_opengl_wrap failed");
        pl_frame& frame = frames_.emplace_back();
        frame.num_planes = 1;
        frame.planes[0].texture = wrapped_.back().get();
        frame.planes[0].components = 3;
        for (int c = 0; c < 3; ++c) frame.planes[0].component_mapping[c] = c;
        frame.repr.sys = PL_COLOR_SYSTEM_RGB;
        frame.repr.levels = PL_COLOR_LEVELS_FULL;
        frame.color.primaries = PL_COLOR_PRIM_BT_709;
        return frame;
    }

    SharedLibrary library{{fmt::format("libplacebo.so.{}", PL_API_VER)}};
    BATON_IMPORT(pl_opengl_create);
    BATON_IMPORT(pl_opengl_destroy);
    BATON_IMPORT(pl_opengl_wrap);
    BATON_IMPORT(pl_tex_destroy);
    BATON_IMPORT(pl_renderer_create);
    BATON_IMPORT(pl_renderer_destroy);
    BATON_IMPORT(pl_render_image);
    BATON_IMPORT(pl_render_fast_params);
    BATON_IMPORT(pl_peak_detect_default_params);
    BATON_IMPORT(pl_dither_default_params);

    Size size_;
    std::vector<gl::Texture> textures_;
    std::shared_ptr<std::remove_pointer_t<pl_opengl>> gl_;
    std::vector<std::shared_ptr<std::remove_pointer_t<pl_tex>>> wrapped_;
    std::shared_ptr<std::remove_pointer_t<pl_renderer>> renderer_;
    std::vector<pl_frame> frames_;
};

/// Its curve is its own, so the check is that more light gives a brighter result, and that light
/// above white is compressed and not clipped.
void expect_tone_mapped(const Image& light, const Image& result) {
    std::array<std::vector<double>, 3> bands;
    for (std::size_t i = 0; i < light.size.area(); i += 13) {
        const float green = stored_pixel(light, i)[1];
        bands[green < 1 ? 0 : green < 4 ? 1 : 2].push_back(stored_pixel(result, i)[1]);
    }
    if (!(median(bands[0]) + 0.02 < median(bands[1]) && median(bands[1]) + 0.02 < median(bands[2])))
        driver_failure("WRONG RESULT: the picture was not tone-mapped");
}

}  // namespace

void time_placebo(Row& row, Size size, bool delayed) {
    using Passes = std::map<int, double>;
    const Image picture = random_image(size, Format::rgba16f, 1);
    const Placebo placebo(picture);
    Passes passes;
    pl_render_params parameters = placebo.parameters(delayed);
    parameters.info_priv = &passes;
    parameters.info_callback = [](void* to, const pl_render_info* info) {
        const std::uint64_t* samples = info->pass->samples;
        if (info->pass->num_samples == 0) return;
        (*static_cast<Passes*>(to))[info->index] =
            1e-6 * median(std::vector<double>(samples, samples + info->pass->num_samples));
    };
    measure(row, [&](int i) { placebo.render(i, parameters); }, glFinish);
    // llvmpipe's timers do not measure the work.
    if (!gl::attach().software) {
        for (const auto& [index, time] : passes) row.figures["gpu_ms"] += time;
    }
    row.figures["launches"] = static_cast<double>(passes.size());
    expect_tone_mapped(picture, placebo.result());
}

}  // namespace baton::bench
#else
void baton::bench::time_placebo(Row&, Size, bool) {
    unavailable("baton was built without libplacebo-dev");
}
#endif
