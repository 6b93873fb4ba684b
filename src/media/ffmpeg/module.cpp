#include "media/ffmpeg/libav.hpp"

namespace baton::video {
namespace {

[[gnu::constructor]] void silence() {
    av_log_set_level(AV_LOG_QUIET);
}

bool is_clip(const Path& path, std::string head) {
    const auto size = static_cast<int>(head.size());
    head.append(AVPROBE_PADDING_SIZE, '\0');
    const AVProbeData data{path.c_str(), reinterpret_cast<unsigned char*>(head.data()), size,
                           nullptr};
    const AVInputFormat* format = av_probe_input_format(&data, 1);
    // FFmpeg would also show a still picture, or a text file, as a clip.
    const std::string_view name = format != nullptr ? format->name : "tty";
    return name != "tty" && !name.starts_with("image2") && !name.ends_with("_pipe");
}

Ratio nearest_ratio(double value) {
    const AVRational near = av_d2q(value, 1000);
    return near.num > 0 && near.den > 0 ? Ratio{near.num, near.den} : Ratio{};
}

}  // namespace

BATON_MODULE(media::FfmpegModule){is_clip, decode_still, open_movie, open_encoder, nearest_ratio};

}  // namespace baton::video
