// The calls that are made for each frame.
#include <algorithm>

#include "api/c/boundary.hpp"

using namespace baton;
using namespace baton::c;

namespace {

FrameCamera view_of(const baton_camera* camera) {
    const baton_camera from = grown(camera, "the camera");
    FrameCamera view{.jitter = {from.jitter[0], from.jitter[1]}};
    if (from.view != nullptr) std::copy_n(from.view, view.view.size(), view.view.begin());
    std::copy_n(given(from.projection, "the camera's projection"), view.projection.size(),
                view.projection.begin());
    if (from.clip != BATON_CLIP_AS_GL) view.zero_to_one = from.clip == BATON_CLIP_ZERO;
    return view;
}

std::optional<FrameTime> time_of(const baton_time* time) {
    if (time == nullptr) return {};
    const baton_time from = grown(time, "the time");
    return FrameTime{from.seconds, from.step, from.frame};
}

template <class Work>
baton_status give_result(baton_pipeline* handle, const baton_result** place, const Work& work) {
    return guarded([&] {
        if (place != nullptr) *place = nullptr;
        const Result result = work(pipeline_of(handle));
        handle->result = {
            result.texture,     format_for_c(result.format), result.size.width,
            result.size.height, result.time.index,           result.fresh ? 1 : 0,
            result.buffer,      result.texture_size.width,   result.texture_size.height};
        if (place != nullptr) *place = &handle->result;
    });
}

}  // namespace

baton_status baton_set_camera(baton_pipeline* pipeline, const baton_camera* camera) {
    return guarded([&] { pipeline_of(pipeline).set_camera(view_of(camera)); });
}

baton_status baton_jitter(int frame, float jitter[2]) {
    return guarded([&] {
        std::ranges::copy(jitter_offset(frame), given(jitter, "the place for the jitter"));
    });
}

baton_status baton_jittered_projection(const baton_camera* camera, int width, int height,
                                       float projection[16]) {
    return guarded([&] {
        std::ranges::copy(jittered_projection(view_of(camera), {width, height}),
                          given(projection, "the place for the projection"));
    });
}

baton_status baton_set_input_texture(baton_pipeline* pipeline, const char* name, unsigned texture) {
    return guarded([&] { pipeline_of(pipeline).set_input(given(name, "the name"), texture); });
}

baton_status baton_set_input_memory(baton_pipeline* pipeline, const char* name, const void* pixels,
                                    size_t stride) {
    return guarded([&] {
        pipeline_of(pipeline).set_input(given(name, "the name"),
                                        HostRows<const void>{pixels, stride});
    });
}

baton_status baton_set_output(baton_pipeline* pipeline, unsigned texture) {
    return guarded([&] { pipeline_of(pipeline).set_output(texture); });
}

baton_status baton_begin(baton_pipeline* pipeline, int width, int height, const baton_time* time,
                         const baton_canvas** canvas) {
    return guarded([&] {
        *given(canvas, "the place for the canvas") = nullptr;
        const Canvas lent = pipeline_of(pipeline).begin({width, height}, time_of(time));
        ReturnedData& returned = pipeline->canvas = {};
        const auto convert = [&](const InputTexture& input) {
            return returned.keep(
                baton_input_texture{returned.text(input.name), input.texture, input.attachment});
        };
        *canvas = returned.keep(baton_canvas{lent.framebuffer,
                                             lent.colour,
                                             returned.list(lent.inputs, convert),
                                             {lent.jitter[0], lent.jitter[1]}});
    });
}

baton_status baton_end(baton_pipeline* pipeline, const baton_result** result) {
    return give_result(pipeline, result, [](Pipeline& own) { return own.end(); });
}

baton_status baton_cancel(baton_pipeline* pipeline) {
    return guarded([&] { pipeline_of(pipeline).cancel(); });
}

baton_status baton_process(baton_pipeline* pipeline, unsigned colour, unsigned depth,
                           const baton_time* time, const baton_result** result) {
    return give_result(pipeline, result,
                       [&](Pipeline& own) { return own.process(colour, time_of(time), depth); });
}

baton_status baton_process_part(baton_pipeline* pipeline, unsigned colour, unsigned depth,
                                int width, int height, const baton_time* time,
                                const baton_result** result) {
    return give_result(pipeline, result, [&](Pipeline& own) {
        return own.process_part(colour, {width, height}, time_of(time), depth);
    });
}

baton_status baton_drain(baton_pipeline* pipeline, const baton_result** result) {
    return give_result(pipeline, result,
                       [](Pipeline& own) { return own.drain().value_or(Result{}); });
}

baton_status baton_present(baton_pipeline* pipeline, unsigned framebuffer, int x, int y, int width,
                           int height) {
    return guarded([&] { pipeline_of(pipeline).present(framebuffer, {x, y, {width, height}}); });
}

baton_status baton_process_memory(baton_pipeline* pipeline, const void* in, size_t in_stride,
                                  void* out, size_t out_stride, int width, int height,
                                  const baton_time* time) {
    return give_result(pipeline, nullptr, [&](Pipeline& own) {
        return own.process_memory({{in, in_stride}, {out, out_stride}, {width, height}},
                                  time_of(time));
    });
}

baton_status baton_process_cuda(baton_pipeline* pipeline, const void* in, void* out, int width,
                                int height, void* stream, const baton_time* time) {
    return give_result(pipeline, nullptr, [&](Pipeline& own) {
        return own.process_memory({{in}, {out}, {width, height}, true, stream}, time_of(time));
    });
}

baton_status baton_last_result(baton_pipeline* pipeline, const baton_result** result) {
    return guarded([&] {
        *given(result, "the place for the result") = &given(pipeline, "the pipeline")->result;
    });
}

baton_status baton_result_size(baton_pipeline* pipeline, int width, int height, int* result_width,
                               int* result_height) {
    return guarded([&] {
        const Size size = pipeline_of(pipeline).result_size({width, height});
        *given(result_width, "the place for the width") = size.width;
        *given(result_height, "the place for the height") = size.height;
    });
}
