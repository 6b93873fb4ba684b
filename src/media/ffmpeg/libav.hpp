// FFmpeg's headers, owners for its objects, and what the files of this module give each other.
#pragma once

#ifndef __STDC_CONSTANT_MACROS
#define __STDC_CONSTANT_MACROS  // libavutil asks this of C++.
#endif
extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/imgutils.h>
#include <libavutil/mastering_display_metadata.h>
#include <libavutil/pixdesc.h>
#include <libswresample/swresample.h>
#include <libswscale/swscale.h>
}

#include "core/error.hpp"
#include "media/pictures/ffmpeg.hpp"

// The successors of two calls for side data came in the middle of version 60.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace baton::video {

struct Free {
    void operator()(AVFrame* frame) const { av_frame_free(&frame); }
    void operator()(AVPacket* packet) const { av_packet_free(&packet); }
    void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
    void operator()(SwsContext* scaler) const { sws_freeContext(scaler); }
    void operator()(SwrContext* resampler) const { swr_free(&resampler); }
    void operator()(AVFormatContext* file) const {
        if (file->iformat != nullptr) return avformat_close_input(&file);
        avio_closep(&file->pb);
        avformat_free_context(file);
    }
};
template <class Object>
using Owner = std::unique_ptr<Object, Free>;

/// Options for a codec or a container.
struct Dictionary {
    Dictionary() = default;
    Dictionary(const Dictionary&) = delete;
    Dictionary& operator=(const Dictionary&) = delete;
    ~Dictionary() { av_dict_free(&entries); }
    void set(const char* key, const std::string& value) {
        av_dict_set(&entries, key, value.c_str(), 0);
    }

    AVDictionary* entries = nullptr;
};

/// Throws if `code` is one of FFmpeg's errors.
inline void check(int code, const Path& path, std::string_view action) {
    if (code >= 0) return;
    std::array<char, AV_ERROR_MAX_STRING_SIZE> cause{};
    av_strerror(code, cause.data(), cause.size());
    bad_input("{}: cannot {}: {}", path.string(), action, cause.data());
}

/// Empty if there is none.
inline std::string tag_of(const AVDictionary* tags, const char* key) {
    const AVDictionaryEntry* found = av_dict_get(tags, key, nullptr, 0);
    return found != nullptr ? found->value : "";
}

/// Opens only local files, whatever this one refers to.
Owner<AVFormatContext> open_container(const Path& path);
Owner<AVCodecContext> open_decoder(const AVStream& stream, const Path& path);

// The functions below are documented in `media::FfmpegModule`.
media::Raster decode_still(std::string_view bytes, const char* codec_name, const std::string& name);
std::unique_ptr<Movie> open_movie(const Path& path);
std::unique_ptr<Encoder> open_encoder(const Target& target, Size size, const Path& file,
                                      std::function<void()> publish);

}  // namespace baton::video
