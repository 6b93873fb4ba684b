// The public Pipeline, which hides the engine's headers.
#include "baton/pipeline.hpp"

#include "backends/backends.hpp"
#include "core/error.hpp"
#include "core/format.hpp"
#include "pipeline/engine.hpp"

namespace baton {

Pipeline::Pipeline(const Settings& settings)
    : engine_(std::make_unique<pipeline::Engine>(settings, backends::all())) {}
Pipeline::Pipeline(std::unique_ptr<pipeline::Engine> engine) : engine_(std::move(engine)) {}
Pipeline::Pipeline(Pipeline&& other) noexcept = default;
Pipeline& Pipeline::operator=(Pipeline&& other) noexcept = default;
Pipeline::~Pipeline() = default;

void Pipeline::configure(const Settings& settings) {
    engine_->configure(settings);
}
const Settings& Pipeline::settings() const {
    return engine_->settings();
}

void Pipeline::set(const std::string& effect, const std::string& key, const std::string& value) {
    Settings changed = engine_->wanted();
    bool found = false;
    for (Chain* chain : {&changed.effects, &changed.deformers, &changed.generator.chain}) {
        for (Step& step : *chain) {
            if (step.effect != effect) continue;
            step.values[key] = value;
            found = true;
        }
    }
    if (!found) bad_usage("no step uses the effect '{}'", effect);
    configure(changed);
}

void Pipeline::set(const std::string& effect, const std::string& key, double value) {
    set(effect, key, fmt::format("{}", value));
}

bool Pipeline::reload() {
    return engine_->reload();
}
std::optional<std::string> Pipeline::take_error() {
    return std::exchange(engine_->build_error, {});
}
Canvas Pipeline::begin(Size size, std::optional<FrameTime> time) {
    return engine_->begin(size, time);
}
Result Pipeline::end() {
    return engine_->end();
}

Result Pipeline::process(unsigned texture, std::optional<FrameTime> time, unsigned depth) {
    return engine_->process(texture, time, depth);
}

std::optional<Result> Pipeline::drain() {
    return engine_->drain();
}

void Pipeline::process(const void* in, void* out, Size size, std::optional<FrameTime> time) {
    engine_->process(in, out, size, time);
}

Size Pipeline::result_size(Size frame) const {
    check_size(frame.width, frame.height, "the frame");
    return engine_->effects().result_size(frame);
}

void Pipeline::restart() {
    engine_->restart();
}
Status Pipeline::status() const {
    return engine_->status();
}
const Timings& Pipeline::timings() const {
    return engine_->timings;
}

void set_native_hook(Pipeline& pipeline, std::function<void(const NativeFrame&)> hook) {
    pipeline.engine().set_hook(std::move(hook));
}

}  // namespace baton
