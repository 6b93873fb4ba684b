// Sources and sinks of the render loop for files, in libbaton_media. With these a program can do
// what `baton render` does; docs/examples/render_file.cpp is one.
#pragma once

#include <deque>

#include "baton/render.hpp"
#include "baton/video.hpp"

#pragma GCC visibility push(default)
namespace baton::media {

struct FrameSelection {
    int first = 0;
    std::optional<int> last{};  ///< Default: a clip's last, or else the first.
    bool by_number = false;     ///< The range holds a clip's frame numbers, and not counts.
    std::optional<int>
        warm_up{};       ///< The most frames to replay before the first, to build up state.
    double fps = 60;     ///< Where there is no clip.
    double seconds = 0;  ///< The time of frame 0, or where to start in a clip.
    int number = 0;      ///< `@Frame` of frame 0, where there is no clip.
};

/// Which frames a render makes, and when each one is. They are counted from a clip's first.
class FrameRange {
public:
    /// `clip` may be null, and must outlive this. Throws `usage`, with `name`, if it has none of
    /// them.
    FrameRange(const FrameSelection& selection, const video::Clip* clip,
               const std::string& name = "the clip");

    /// The frame without its size and pixels. Of an interlaced clip it is the first field.
    [[nodiscard]] SourceFrame frame(int index) const;
    /// The other field or the next frame. Nothing after the last.
    [[nodiscard]] std::optional<SourceFrame> after(const SourceFrame& frame) const;
    /// 2 for an interlaced clip, whose fields go through the pipeline apart, and else 1.
    [[nodiscard]] int pictures_per_frame() const { return first_field() == Field::none ? 1 : 2; }
    /// In the name of its file.
    [[nodiscard]] int number(int index) const {
        return clip_ != nullptr ? clip_->timeline().number(index) : index;
    }
    /// In a video that `movie_target` describes. `last + 1` gives the end.
    [[nodiscard]] std::int64_t tick(int index) const;
    /// Where to start, so that the first frame is as it is in a whole run.
    [[nodiscard]] int first_to_draw(const Pipeline& pipeline) const;
    /// `origin` is the clip's unless it is given. Without `is_changed` the chain must be empty.
    [[nodiscard]] video::Target movie_target(const Path& output, const video::Options& options,
                                             std::optional<Origin> origin = {},
                                             bool is_changed = true) const;

    int first = 0;
    int last = 0;

private:
    [[nodiscard]] Field first_field() const;

    FrameSelection selection_;
    const video::Clip* clip_;
    std::int64_t zero_ = 0;  ///< The clip's tick at which a video starts.
};

/// Gives a clip's frames from memory. They must all be as `Settings::format` says.
class ClipSource : public FrameSource {
public:
    ClipSource(video::Clip& clip, const FrameRange& range, const Pipeline& pipeline)
        : clip_(clip),
          range_(range),
          format_(pipeline.settings().format),
          next_(range.frame(range.first_to_draw(pipeline))) {}
    std::optional<SourceFrame> next() override;

private:
    video::Clip& clip_;
    const FrameRange& range_;
    ImageDescription format_;
    std::optional<SourceFrame> next_;
    Image image_;
};

/// Encodes and writes on other threads, a few frames behind. A failure is thrown by a later call.
class PictureSink : public FrameSink {
public:
    /// `name` gives the file for a frame's index. A frame's metadata may be its `Origin`.
    PictureSink(Target target, std::function<Path(int)> name)
        : target_(std::move(target)), name_(std::move(name)) {}
    Image write(Image result, const SourceFrame& frame) override;
    void finish(bool complete) override;

private:
    Target target_;
    std::function<Path(int)> name_;
    std::deque<std::future<void>> pending_;
};

/// Encodes on another thread, one frame behind. Unless it is complete, an older file stays.
class MovieSink : public FrameSink {
public:
    /// `note` gets one warning that names all that the file cannot keep.
    MovieSink(
        video::Target target, const FrameRange& range,
        std::function<void(std::string_view)> note = [](std::string_view) {})
        : target_(std::move(target)), range_(range), note_(std::move(note)) {}
    Image write(Image result, const SourceFrame& frame) override;
    void finish(bool complete) override;

private:
    video::Target target_;
    const FrameRange& range_;
    std::function<void(std::string_view)> note_;
    std::unique_ptr<video::Encoder> encoder_;
    Image encoding_;
    std::future<void> pending_;
};

/// Gives images another description. Beyond sRGB and linear Rec.709 it uses kernels, which it
/// keeps.
class Converter {
public:
    explicit Converter(std::string backend = "auto") : backend_(std::move(backend)) {}
    /// Alpha stays as it is. Blocks.
    Image operator()(Image image, ImageDescription to);

private:
    std::string backend_;
    std::unique_ptr<Pipeline> pipeline_;
};

/// The narrowest texture that holds the image once it is sRGB or linear Rec.709.
Format working_format(const ImageDescription& description);

}  // namespace baton::media
#pragma GCC visibility pop
