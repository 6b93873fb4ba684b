// FFmpeg's libraries. They and theirs take a tenth of a second to load, so that waits until a file
// needs them.
#pragma once

#ifndef __STDC_CONSTANT_MACROS
#define __STDC_CONSTANT_MACROS  // libavutil asks this of C++.
#endif

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

#include <memory>

#include "core/shared_library.hpp"

namespace baton::io::av {

struct Util {
    SharedLibrary library{{"libavutil.so." AV_STRINGIFY(LIBAVUTIL_VERSION_MAJOR)}};
    BATON_IMPORT(av_frame_alloc);
    BATON_IMPORT(av_frame_free);
    BATON_IMPORT(av_frame_get_side_data);
    BATON_IMPORT(av_log_set_level);
    BATON_IMPORT(av_pix_fmt_desc_get);
    BATON_IMPORT(av_read_image_line2);
};

struct Codec {
    SharedLibrary library{{"libavcodec.so." AV_STRINGIFY(LIBAVCODEC_VERSION_MAJOR)}};
    BATON_IMPORT(av_new_packet);
    BATON_IMPORT(av_packet_alloc);
    BATON_IMPORT(av_packet_free);
    BATON_IMPORT(avcodec_alloc_context3);
    BATON_IMPORT(avcodec_find_decoder);
    BATON_IMPORT(avcodec_free_context);
    BATON_IMPORT(avcodec_open2);
    BATON_IMPORT(avcodec_receive_frame);
    BATON_IMPORT(avcodec_send_packet);
};

struct Scale {
    SharedLibrary library{{"libswscale.so." AV_STRINGIFY(LIBSWSCALE_VERSION_MAJOR)}};
    BATON_IMPORT(sws_freeContext);
    BATON_IMPORT(sws_getContext);
    BATON_IMPORT(sws_scale);
};

struct Api : Util, Codec, Scale {
    Api() { av_log_set_level(AV_LOG_QUIET); }
};

/// Throws `unavailable` if a library is missing.
inline const Api& api() {
    static const Api loaded;
    return loaded;
}

struct Free {
    void operator()(AVFrame* frame) const { api().av_frame_free(&frame); }
    void operator()(AVPacket* packet) const { api().av_packet_free(&packet); }
    void operator()(AVCodecContext* codec) const { api().avcodec_free_context(&codec); }
    void operator()(SwsContext* scaler) const { api().sws_freeContext(scaler); }
};
template <class Object>
using Owner = std::unique_ptr<Object, Free>;

}  // namespace baton::io::av
