// The module that links FFmpeg. Its libraries take a tenth of a second to load, so that waits until
// a file needs them.
#pragma once

#include "baton/video.hpp"
#include "core/module.hpp"
#include "media/pictures/raster.hpp"

namespace baton::media {

struct FfmpegModule {
    static constexpr std::string_view module_name = "ffmpeg";

    /// True if FFmpeg takes the file for video or sound, by its first bytes or its name.
    bool (*is_clip)(const Path& path, std::string head);
    /// `codec` is FFmpeg's name for the picture's format.
    Raster (*decode_picture)(std::string_view bytes, const char* codec, const std::string& name);
    std::unique_ptr<video::Movie> (*open_movie)(const Path& path);
    /// It writes to `file`, and calls `publish` when that is whole. Errors name the target's path.
    std::unique_ptr<video::Encoder> (*make_encoder)(const video::Target& target, Size size,
                                                    const Path& file,
                                                    std::function<void()> publish);
    video::Ratio (*nearest_ratio)(double value);
};

inline const FfmpegModule& ffmpeg() {
    return module_table<FfmpegModule>();
}

}  // namespace baton::media
