// Runs effects on a picture or a movie, as `baton render` does. It needs no GL context.
//
//     render_file in.mp4 out.mp4 bloom vignette:amount=0.5
#include <baton/media.hpp>
#include <cstdio>
#include <utility>

namespace {

using namespace baton;

void render_picture(const std::string& input, const Path& output, Settings settings) {
    const media::Picture picture = media::read_picture(input);
    const media::Target target = media::target_for(output, {}, picture.origin);
    settings.format = picture.image.format;
    settings.out_format = target.format;
    Pipeline pipeline(settings);

    // A source is anything that gives frames. This one gives the picture once.
    struct Once : FrameSource {
        std::optional<SourceFrame> frame;
        std::optional<SourceFrame> next() override { return std::exchange(frame, {}); }
    } source;
    source.frame = {.size = picture.image.size, .pixels = picture.image.pixels.data()};
    media::PictureSink sink(target, [&](int) { return output; });
    render(source, pipeline, sink);
}

void render_movie(const std::string& input, const Path& output, Settings settings) {
    video::Clip clip(input, {}, {});
    const media::FrameRange range({}, &clip, input);
    const video::Target target = range.movie_target(output, {});
    settings.format = clip.picture(0).image.format;
    settings.out_format = target.format;
    Pipeline pipeline(settings);

    media::ClipSource source(clip, range, pipeline);
    media::MovieSink sink(target, range);
    render(source, pipeline, sink);
}

}  // namespace

int main(int count, char** words) try {
    if (count < 3) {
        std::fputs("usage: render_file INPUT OUTPUT [STEP...]\n", stderr);
        return 2;
    }
    const Settings settings{.effects = parse_chain({words + 3, words + count}), .use_gl = false};
    (video::is_movie_file(words[2]) ? render_movie : render_picture)(words[1], words[2], settings);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
