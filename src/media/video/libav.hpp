// The parts of FFmpeg that only clips need.
#pragma once

#include "core/files.hpp"
#include "media/pictures/libav.hpp"

extern "C" {
#include <libavformat/avformat.h>
#include <libavutil/mastering_display_metadata.h>
#include <libswresample/swresample.h>
}

namespace baton::video {

struct MoreUtil {
    SharedLibrary library{{"libavutil.so." AV_STRINGIFY(LIBAVUTIL_VERSION_MAJOR)}};
    BATON_IMPORT(av_channel_layout_default);
    BATON_IMPORT(av_d2q);
    BATON_IMPORT(av_dict_copy);
    BATON_IMPORT(av_dict_free);
    BATON_IMPORT(av_dict_get);
    BATON_IMPORT(av_dict_set);
    BATON_IMPORT(av_frame_get_buffer);
    BATON_IMPORT(av_rescale_q);
    BATON_IMPORT(av_strerror);
};

struct MoreCodec {
    SharedLibrary library{{"libavcodec.so." AV_STRINGIFY(LIBAVCODEC_VERSION_MAJOR)}};
    BATON_IMPORT(av_packet_rescale_ts);
    BATON_IMPORT(av_packet_unref);
    BATON_IMPORT(avcodec_find_decoder_by_name);
    BATON_IMPORT(avcodec_find_encoder_by_name);
    BATON_IMPORT(avcodec_flush_buffers);
    BATON_IMPORT(avcodec_get_name);
    BATON_IMPORT(avcodec_parameters_copy);
    BATON_IMPORT(avcodec_parameters_from_context);
    BATON_IMPORT(avcodec_parameters_to_context);
    BATON_IMPORT(avcodec_receive_packet);
    BATON_IMPORT(avcodec_send_frame);
#if LIBAVFORMAT_VERSION_MAJOR >= 61
    BATON_IMPORT(av_packet_side_data_get);
    BATON_IMPORT(av_packet_side_data_new);
#endif
};

struct Containers {
    SharedLibrary library{{"libavformat.so." AV_STRINGIFY(LIBAVFORMAT_VERSION_MAJOR)}};
    BATON_IMPORT(av_guess_frame_rate);
    BATON_IMPORT(av_guess_sample_aspect_ratio);
    BATON_IMPORT(av_interleaved_write_frame);
    BATON_IMPORT(av_read_frame);
    BATON_IMPORT(av_seek_frame);
    BATON_IMPORT(av_write_trailer);
    BATON_IMPORT(avformat_alloc_output_context2);
    BATON_IMPORT(avformat_close_input);
    BATON_IMPORT(avformat_find_stream_info);
    BATON_IMPORT(avformat_free_context);
    BATON_IMPORT(avformat_index_get_entries_count);
    BATON_IMPORT(avformat_index_get_entry);
    BATON_IMPORT(avformat_new_stream);
    BATON_IMPORT(avformat_open_input);
    BATON_IMPORT(avformat_query_codec);
    BATON_IMPORT(avformat_write_header);
    BATON_IMPORT(avio_closep);
    BATON_IMPORT(avio_open);
#if LIBAVFORMAT_VERSION_MAJOR < 61
    // Their successors came in the middle of version 60.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    BATON_IMPORT(av_stream_get_side_data);
    BATON_IMPORT(av_stream_new_side_data);
#pragma GCC diagnostic pop
#endif
};

struct MoreScale {
    SharedLibrary library{{"libswscale.so." AV_STRINGIFY(LIBSWSCALE_VERSION_MAJOR)}};
    BATON_IMPORT(sws_getCoefficients);
    BATON_IMPORT(sws_setColorspaceDetails);
};

struct Resample {
    SharedLibrary library{{"libswresample.so." AV_STRINGIFY(LIBSWRESAMPLE_VERSION_MAJOR)}};
    BATON_IMPORT(swr_alloc_set_opts2);
    BATON_IMPORT(swr_convert);
    BATON_IMPORT(swr_free);
    BATON_IMPORT(swr_get_delay);
    BATON_IMPORT(swr_init);
    BATON_IMPORT(swr_inject_silence);
};

struct Api : io::av::Api, MoreUtil, MoreCodec, Containers, MoreScale, Resample {};

/// Throws `unavailable` if a library is missing.
inline const Api& av() {
    static const Api loaded;
    return loaded;
}

struct Free : io::av::Free {
    using io::av::Free::operator();
    void operator()(SwrContext* resampler) const { av().swr_free(&resampler); }
    void operator()(AVFormatContext* file) const {
        if (file->iformat != nullptr) return av().avformat_close_input(&file);
        av().avio_closep(&file->pb);
        av().avformat_free_context(file);
    }
};
template <class Object>
using Owner = std::unique_ptr<Object, Free>;

/// Options for a codec or a container.
struct Dictionary {
    Dictionary() = default;
    Dictionary(const Dictionary&) = delete;
    Dictionary& operator=(const Dictionary&) = delete;
    // NOLINTNEXTLINE(bugprone-exception-escape): there are entries only once it is loaded.
    ~Dictionary() {
        if (entries != nullptr) av().av_dict_free(&entries);
    }
    void set(const char* key, const std::string& value) {
        av().av_dict_set(&entries, key, value.c_str(), 0);
    }

    AVDictionary* entries = nullptr;
};

/// Throws if `code` is one of FFmpeg's errors.
inline void check(int code, const Path& path, std::string_view action) {
    if (code >= 0) return;
    std::array<char, AV_ERROR_MAX_STRING_SIZE> cause{};
    av().av_strerror(code, cause.data(), cause.size());
    bad_input("{}: cannot {}: {}", path.string(), action, cause.data());
}

/// Empty if there is none.
inline std::string tag_of(const AVDictionary* tags, const char* key) {
    const AVDictionaryEntry* found = av().av_dict_get(tags, key, nullptr, 0);
    return found != nullptr ? found->value : "";
}

/// Opens only local files, whatever this one refers to.
Owner<AVFormatContext> open_container(const Path& path);
Owner<AVCodecContext> open_decoder(const AVStream& stream, const Path& path);

}  // namespace baton::video
