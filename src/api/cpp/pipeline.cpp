// The calls of the public Pipeline that change it or make frames.
#include "baton/pipeline.hpp"

#include <algorithm>
#include <cstring>

#include "api/cpp/parts.hpp"
#include "baton/measure.hpp"
#include "core/error.hpp"
#include "core/format.hpp"
#include "core/text.hpp"

namespace baton {

Pipeline::Pipeline(const Settings& settings) : Pipeline(settings, Toolchain(settings)) {}

Pipeline::Pipeline(const Settings& settings, Toolchain toolchain) {
    runtime::Tools& tools = *toolchain.state_;
    parts_ = std::make_unique<Parts>(std::move(toolchain), tools);
    parts_->configurator.on_start = [&values = parts_->values] { values.prepare(); };
    configure(settings);
}

Pipeline::Pipeline(Pipeline&& other) noexcept = default;

Pipeline& Pipeline::operator=(Pipeline&& other) noexcept {
    Pipeline taken(std::move(other));
    std::swap(parts_, taken.parts_);
    return *this;
}

Pipeline::~Pipeline() {
    if (!parts_ || !parts_->tools.modes.gl() || gl::is_current(*parts_->tools.modes.gl())) return;
    // The names of its objects would mean other objects in this context.
    wait_for_builds();
    [[maybe_unused]] const Parts* abandoned = parts_.release();
}

void Pipeline::configure(const Settings& settings) {
    parts_->configurator.configure(settings);
}

bool Pipeline::reload() {
    return parts_->configurator.reload();
}

bool Pipeline::forget_changed_files() {
    return parts_->tools.library.refresh();
}

std::optional<std::string> Pipeline::take_error() {
    return parts_->configurator.take_error();
}

void Pipeline::set_log(std::function<void(const std::string&)> log) {
    parts_->configurator.set_log(std::move(log));
}

void Pipeline::wait_for_builds() const {
    parts_->tools.compiler.wait();
    parts_->executor.wait_for_builds();
}

void Pipeline::set(const std::string& effect, const std::string& key, const std::string& value) {
    parts_->values.set_text(runtime::steps_using(parts_->builds.wanted(), effect), key, value);
}

void Pipeline::set(const std::string& effect, const std::string& key, double value) {
    for (const runtime::StepPlace place : runtime::steps_using(parts_->builds.wanted(), effect))
        parts_->values.set_numbers(place, key, {&value, 1});
}

void Pipeline::set_value(std::string_view step, std::string_view key, double value) {
    set_value(step, key, std::span<const double>(&value, 1));
}

void Pipeline::set_value(std::string_view step, std::string_view key,
                         std::span<const double> values) {
    parts_->values.set_numbers(runtime::find_step(parts_->builds.wanted(), step), key, values);
}

void Pipeline::set_value(std::string_view step, std::string_view key,
                         std::span<const float> values) {
    std::array<double, 16> few{};
    // Only a ramp or a buffer has more.
    if (values.size() > few.size())
        return set_value(step, key, std::vector<double>(values.begin(), values.end()));
    std::ranges::copy(values, few.begin());
    set_value(step, key, std::span<const double>(few.data(), values.size()));
}

void Pipeline::set_camera(const FrameCamera& camera) {
    parts_->executor.cameras.set(camera);
}

static void check_input(const Settings& settings, std::string_view name) {
    const auto is_named = [&](const auto& input) { return input.first == name; };
    if (std::ranges::any_of(settings.inputs, is_named) ||
        (name == "depth" && ((settings.has_depth && settings.use_gl) || settings.has_camera)))
        return;
    std::vector<std::string> names;
    for (const auto& input : runtime::inputs_of(settings)) names.push_back(input.first);
    bad_usage("the settings have no input '{}'{}", name, suggestion(name, names));
}

void Pipeline::set_input(std::string_view name, unsigned texture) {
    check_input(parts_->builds.wanted(), name);
    parts_->configurator.check_context();
    if (texture != 0) {
        parts_->frames.gl("a texture as an input");
        const auto& inputs = parts_->builds.wanted().inputs;
        const auto input = std::ranges::find(
            inputs, name, [](const auto& each) -> std::string_view { return each.first; });
        // The picture's size is checked in each frame.
        runtime::CallersTexture(texture, name)
            .expect_kind(input == inputs.end() ? Format::r32f : input->second.format.storage, name);
    }
    parts_->frames.inputs.set(name, {texture});
}

void Pipeline::set_input(std::string_view name, HostRows<const void> rows) {
    check_input(parts_->builds.wanted(), name);
    parts_->frames.inputs.set(name, {.rows = rows});
}

void Pipeline::set_output(unsigned texture) {
    parts_->configurator.check_context();
    parts_->frames.gl("a texture as the output").set_output(texture);
}

/// Measures the modes if "fastest" needs that, and allocates.
void Pipeline::Parts::make_room(const Pipeline& pipeline, Size size) {
    const Settings& settings = builds.running().settings;
    const Size largest = settings.max_size.empty() ? size : settings.max_size;
    // With background builds it measures only once, since that blocks.
    if (settings.mode.backend == "fastest" &&
        (!configurator.has_verdict() ||
         (!settings.background_build && fastest.is_outdated(builds.running(), largest)))) {
        check_size(size.width, size.height, "the frame");
        configurator.favour(api::find_fastest(pipeline, largest, tools));
        fastest.remember(builds.running(), largest);
    }
    const bool is_new = size != executor.effects().size();
    frames.resize(size);
    if (is_new && !executor.effects().plan().switches.empty()) configurator.announce();
}

void Pipeline::prepare(Size size) {
    parts_->configurator.poll();
    if (!size.empty()) parts_->make_room(*this, size);
}

Canvas Pipeline::begin(Size size, std::optional<FrameTime> time) {
    parts_->frames.gl("begin() lends GL objects, so it");
    parts_->configurator.poll();
    if (settings().from_memory) bad_usage("with from_memory, frames go to process_memory()");
    if (!size.empty()) {
        parts_->values.follow_keys(parts_->frames.set_time(time).seconds);
        parts_->make_room(*this, size);
    }
    return parts_->frames.begin(size);
}

Result Pipeline::end() {
    parts_->configurator.check_context();
    return parts_->frames.end();
}

void Pipeline::cancel() {
    parts_->frames.cancel();
}

Result Pipeline::process(unsigned texture, std::optional<FrameTime> time, unsigned depth) {
    parts_->frames.gl("processing a texture");
    parts_->configurator.check_context();
    const runtime::CallersTexture frame(texture, "the frame");
    frame.expect_kind(settings().format, "the frame");
    const Size size = frame.size;
    if (depth != 0 && runtime::CallersTexture(depth, "depth").size != size)
        bad_usage("the depth texture must have the frame's size");
    begin(size, time);
    return parts_->frames.end({texture, depth});
}

Result Pipeline::process_part(unsigned texture, Size size, std::optional<FrameTime> time,
                              unsigned depth) {
    parts_->frames.gl("processing a texture");
    parts_->configurator.check_context();
    const runtime::CallersTexture frame(texture, "the frame");
    frame.expect_kind(settings().format, "the frame");
    frame.expect_room(size, "the frame");
    begin(size, time);
    return parts_->frames.end({texture, depth, true});
}

void Pipeline::process(const void* in, void* out, Size size, std::optional<FrameTime> time) {
    process_memory({{in}, {out}, size}, time);
}

void Pipeline::process(HostRows<const void> in, HostRows<void> out, Size size,
                       std::optional<FrameTime> time) {
    process_memory({in, out, size}, time);
}

Result Pipeline::process_memory(const MemoryFrame& frame, std::optional<FrameTime> time) {
    parts_->configurator.poll();
    if (!runtime::takes_memory(settings()))
        bad_usage("processing host memory needs use_gl to be false, or from_memory");
    if (frame.in.pixels == nullptr || (frame.out.pixels == nullptr && !settings().use_gl))
        bad_usage("process() was given a null pointer");
    if (frame.out.pixels != nullptr && settings().use_gl)
        bad_usage("with from_memory the result is a texture, so give no memory for it");
    check_size(frame.size.width, frame.size.height, "the frame");
    parts_->values.follow_keys(parts_->frames.set_time(time).seconds);
    parts_->make_room(*this, frame.size);
    return parts_->frames.process(frame);
}

std::optional<Result> Pipeline::drain() {
    parts_->configurator.check_idle();
    return settings().use_gl ? parts_->frames.gl("").drain() : std::nullopt;
}

void Pipeline::present(unsigned framebuffer, PresentArea area) {
    parts_->configurator.check_idle();
    parts_->frames.gl("presenting").present(framebuffer, area);
}

Image Pipeline::read(const Result& result) {
    parts_->frames.gl("reading a result");
    parts_->configurator.check_context();
    if (result.size.empty()) bad_usage("there is no result to read; finish a frame first");
    Image image = Image::zeroed(result.size, result.format);
    if (result.buffer != 0) {
        gl::read_buffer(result.buffer, 0, image.pixels);
    } else {
        gl::read_texture(result.texture, {result.format, result.size}, image.pixels.data());
        image.format.top_row_first = false;
    }
    parts_->frames.check_loops(true);
    return image;
}

std::vector<double> Pipeline::read_attribute(const Canvas& canvas, const std::string& name) {
    parts_->configurator.check_context();
    const Mesh* mesh = settings().mesh.get();
    if (mesh == nullptr || !is_one_of(name, "P N") || !mesh->attributes.contains(name))
        bad_usage("only the P and N of a mesh can be read");
    std::vector<double> values = mesh->attributes.at(name).values;
    if (canvas.geometry.empty() || canvas.geometry[0].cloud) return values;
    if (settings().precision == 64) {
        // GL's copy has been rounded to floats.
        const runtime::Jobs& jobs = parts_->executor.jobs();
        const std::vector<std::byte> bytes =
            jobs[jobs.size() - canvas.geometry.size()]->memory().read_attribute(name);
        if (!bytes.empty()) std::memcpy(values.data(), bytes.data(), bytes.size());
        return values;
    }
    std::ranges::copy(
        gl::read_floats(canvas.geometry[0].buffer, name == "P" ? 0 : values.size(), values.size()),
        values.begin());
    return values;
}

void Pipeline::restart() {
    parts_->configurator.check_idle();
    parts_->frames.restart();
}

void Pipeline::hold_state(bool holds) {
    parts_->executor.holds_state = holds;
}

void Pipeline::copy_state(const Pipeline& other, Size size) {
    parts_->configurator.check_idle();
    parts_->frames.resize(size);
    parts_->executor.copy_state(other.parts_->executor);
}

double Pipeline::measure_copy_rate() {
    parts_->configurator.check_context();
    compute::Device& device = parts_->executor.device();
    // More than a cache holds.
    const std::size_t bytes = std::min<std::size_t>(device.info().cpu ? 48 << 20 : 128 << 20,
                                                    device.info().max_allocation);
    const std::array buffers{device.allocate(bytes), device.allocate(bytes)};
    device.zero(buffers[0]->memory(), bytes);
    const auto copy = [&](int) { device.copy(buffers[1]->memory(), buffers[0]->memory(), bytes); };
    return 2 * static_cast<double>(bytes) / measure(copy, [&] { device.finish(); }, 20).low;
}

}  // namespace baton
