#include "baton/render.hpp"

#include <deque>
#include <utility>

#include "core/chain.hpp"
#include "core/fields.hpp"
#include "device/compute/instrument.hpp"

namespace baton {

namespace {

/// Joins the results of an interlaced frame's two fields, and passes other results on.
class FieldWeaver : public FrameSink {
public:
    explicit FieldWeaver(FrameSink& sink) : sink_(sink) {}

    Image write(Image result, const SourceFrame& frame) override {
        if (frame.field == Field::none) return sink_.write(std::move(result), frame);
        if (!first_ || first_->index != frame.index) {
            first_ = frame;
            return std::exchange(woven_, std::move(result));
        }
        // A key may change the size between the two.
        if (result.size == woven_.size) copy_field(result, frame.field, woven_);
        woven_ = sink_.write(std::move(woven_), *first_);
        first_.reset();
        return result;
    }
    void finish(bool complete) override { sink_.finish(complete); }

private:
    FrameSink& sink_;
    std::optional<SourceFrame> first_;
    Image woven_;
};

}  // namespace

void render(FrameSource& source, Pipeline& pipeline, FrameSink& sink,
            const std::function<bool(bool)>& go_on) {
    FieldWeaver weaver(sink);
    std::deque<SourceFrame> in_flight;
    const auto deliver = [&](const Result& result) {
        if (!result.fresh) return;
        const instrument::Span span({instrument::Lane::gl, instrument::Kind::present, "read back"});
        if (in_flight.front().wanted) weaver.write(pipeline.read(result), in_flight.front());
        in_flight.pop_front();
    };
    // An earlier loop that failed may have left frames behind.
    while (pipeline.drain()) {
    }

    Image result;
    bool complete = true;
    while (true) {
        std::optional<SourceFrame> next = source.next();
        complete = !go_on || go_on(next.has_value());
        if (!next || !complete) break;
        const Settings& settings = pipeline.settings();
        if (!settings.use_gl) {
            const Size size = pipeline.result_size(next->size);
            if (result.size != size || result.format != settings.out_format)
                result = Image::zeroed(size, settings.out_format);
            pipeline.process(next->pixels, result.pixels.data(), next->size, next->time);
            if (next->wanted) result = weaver.write(std::move(result), *next);
            continue;
        }
        // A change of size would lose the frames in flight. A key or a new build can cause one.
        const bool may_resize = settings.background_build || has_keys(settings.effects);
        while (!in_flight.empty() && (may_resize || in_flight.back().size != next->size))
            deliver(pipeline.drain().value());
        SourceFrame& frame = in_flight.emplace_back(std::move(*next));
        if (settings.from_memory) {
            deliver(
                pipeline.process_memory({.in = {frame.pixels}, .size = frame.size}, frame.time));
            continue;
        }
        const Canvas canvas = pipeline.begin(frame.size, frame.time);
        try {
            if (const std::optional<FrameCamera> camera = source.draw(canvas, frame))
                pipeline.set_camera(*camera);
        } catch (...) {
            pipeline.cancel();
            throw;
        }
        deliver(pipeline.end());
    }
    while (const std::optional<Result> last = pipeline.drain()) deliver(*last);
    weaver.finish(complete);
}

}  // namespace baton
