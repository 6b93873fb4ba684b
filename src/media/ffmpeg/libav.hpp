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

#include <cstring>
#include <span>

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

/// Gives a colour tag another's value, unless it has one. Some encoders write 0 for "unspecified".
template <class Tag>
void fill_in(Tag& tag, Tag other, Tag unspecified) {
    if (tag == unspecified ||
        (tag == Tag{} && other != unspecified && !std::is_same_v<Tag, AVColorSpace>))
        tag = other;
}

inline std::span<AVStream*> streams_of(const AVFormatContext& file) {
    return {file.streams, file.nb_streams};
}

/// The track that baton works on: the first video that is no cover. Null if there is none.
inline AVStream* main_video(const AVFormatContext& file) {
    for (AVStream* each : streams_of(file)) {
        if (each->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
            (each->disposition & AV_DISPOSITION_ATTACHED_PIC) == 0)
            return each;
    }
    return nullptr;
}

/// Empty if the container has none of that type for the stream.
inline std::span<const std::uint8_t> side_data_of(const AVStream& stream,
                                                  AVPacketSideDataType type) {
#if LIBAVFORMAT_VERSION_MAJOR >= 61
    const AVPacketSideData* found = av_packet_side_data_get(
        stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data, type);
    return found != nullptr ? std::span(found->data, found->size) : std::span<std::uint8_t>();
#else
    std::size_t size = 0;
    const std::uint8_t* found = av_stream_get_side_data(&stream, type, &size);
    return {found, found != nullptr ? size : 0};
#endif
}

inline void add_side_data(AVStream& stream, AVPacketSideDataType type, const void* data,
                          std::size_t size) {
#if LIBAVFORMAT_VERSION_MAJOR >= 61
    void* room = av_packet_side_data_new(&stream.codecpar->coded_side_data,
                                         &stream.codecpar->nb_coded_side_data, type, size, 0)
                     ->data;
#else
    void* room = av_stream_new_side_data(&stream, type, size);
#endif
    std::memcpy(room, data, size);
}

/// Opens only local files, whatever this one refers to.
Owner<AVFormatContext> open_container(const Path& path);
/// With 0 threads, FFmpeg chooses how many.
Owner<AVCodecContext> open_decoder(const AVStream& stream, const Path& path, int threads = 0);

// The functions below are documented in `media::FfmpegModule`.
media::Raster decode_still(std::string_view bytes, const char* codec_name, const std::string& name);
std::unique_ptr<Movie> open_movie(const Path& path);
std::unique_ptr<Encoder> open_encoder(const Target& target, Size size, const Path& file,
                                      std::function<void()> publish);

}  // namespace baton::video
