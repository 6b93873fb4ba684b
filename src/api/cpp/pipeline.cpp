// The public Pipeline, which hides the engine's headers.
#include "baton/pipeline.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/format.hpp"
#include "device/backends.hpp"
#include "runtime/exec/engine.hpp"

namespace baton {

Pipeline::Pipeline(const Settings& settings)
    : engine_(std::make_unique<runtime::Engine>(settings, backends::all())) {}
Pipeline::Pipeline(std::unique_ptr<runtime::Engine> engine) : engine_(std::move(engine)) {}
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
    engine_->set_text(runtime::steps_using(engine_->wanted_steps(), effect), key, value);
}

void Pipeline::set(const std::string& effect, const std::string& key, double value) {
    for (const runtime::StepPlace place : runtime::steps_using(engine_->wanted_steps(), effect))
        engine_->set_value(place, key, {&value, 1});
    // A caller may hold the reference that `settings` gave.
    engine_->settings();
}

void Pipeline::set_value(std::string_view step, std::string_view key, double value) {
    set_value(step, key, std::span<const double>(&value, 1));
}

void Pipeline::set_value(std::string_view step, std::string_view key,
                         std::span<const double> values) {
    engine_->set_value(runtime::find_step(engine_->wanted_steps(), step), key, values);
}

void Pipeline::set_value(std::string_view step, std::string_view key,
                         std::span<const float> values) {
    std::array<double, 16> few{};
    // Only a ramp has more.
    if (values.size() > few.size())
        return set_value(step, key, std::vector<double>(values.begin(), values.end()));
    std::ranges::copy(values, few.begin());
    set_value(step, key, std::span<const double>(few.data(), values.size()));
}

void Pipeline::set_text(std::string_view step, std::string_view key, const std::string& text) {
    engine_->set_text(std::array{runtime::find_step(engine_->wanted_steps(), step)}, key, text);
}

void Pipeline::set_log(std::function<void(const std::string&)> log) {
    engine_->set_log(std::move(log));
}
void Pipeline::set_camera(const FrameCamera& camera) {
    engine_->cameras.set(camera);
}
void Pipeline::set_input(std::string_view name, unsigned texture) {
    engine_->set_input(name, {.texture = texture});
}
void Pipeline::set_input(std::string_view name, HostRows<const void> rows) {
    engine_->set_input(name, {.rows = rows});
}
void Pipeline::set_output(unsigned texture) {
    engine_->set_output(texture);
}

bool Pipeline::forget_changed_files() {
    return engine_->library.refresh();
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

void Pipeline::cancel() {
    engine_->cancel();
}

Result Pipeline::process(unsigned texture, std::optional<FrameTime> time, unsigned depth) {
    return engine_->process(texture, time, depth);
}

std::optional<Result> Pipeline::drain() {
    return engine_->drain();
}

void Pipeline::process(const void* in, void* out, Size size, std::optional<FrameTime> time) {
    process(HostRows<const void>{in}, HostRows<void>{out}, size, time);
}

void Pipeline::process(HostRows<const void> in, HostRows<void> out, Size size,
                       std::optional<FrameTime> time) {
    engine_->process(MemoryFrame{in, out, size}, time);
}

Result Pipeline::process_memory(const MemoryFrame& frame, std::optional<FrameTime> time) {
    return engine_->process(frame, time);
}

void Pipeline::present(unsigned framebuffer, PresentArea area) {
    engine_->present(framebuffer, area);
}

Size Pipeline::result_size(Size frame) const {
    check_size(frame.width, frame.height, "the frame");
    return engine_->effects().result_size(frame);
}

std::array<double, 4> Pipeline::result_region(Size frame) const {
    check_size(frame.width, frame.height, "the frame");
    return region_of(engine_->effects().plan(), engine_->effects().moment(frame));
}

void Pipeline::restart() {
    engine_->restart();
}
void Pipeline::hold_state(bool holds) {
    engine_->holds_state = holds;
}
void Pipeline::copy_state(const Pipeline& other, Size size) {
    engine_->copy_state(*other.engine_, size);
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
