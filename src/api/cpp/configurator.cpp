#include "api/cpp/configurator.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "runtime/exec/topology.hpp"

namespace baton::api {

using runtime::Build;

void Configurator::check_context() const {
    if (tools_.modes.gl() && !gl::is_current(*tools_.modes.gl()))
        bad_usage("the GL context that this pipeline was made in is not current on this thread");
}

void Configurator::check_idle() const {
    check_context();
    if (frames_.is_open()) bad_usage("this cannot be done between begin() and end()");
}

bool Configurator::keeps_mode(const Settings& settings) const {
    return builds_.has_started() && settings.mode == builds_.running().settings.mode &&
           settings.device == builds_.running().settings.device;
}

Build Configurator::build_for(const Settings& settings) {
    if (settings.use_gl != tools_.modes.gl().has_value())
        bad_usage("use_gl cannot change; make another Pipeline");
    if (settings.mesh &&
        (!builds_.has_started() || settings.mesh != builds_.running().settings.mesh))
        runtime::check_mesh(*settings.mesh);
    return make_build(
        settings, tools_,
        verdict_ && keeps_mode(settings) ? std::optional(verdict_->mode) : std::nullopt);
}

void Configurator::start(Build build) {
    frames_.adopt(build);
    if (!keeps_mode(build.settings)) verdict_.reset();
    builds_.start(std::move(build));
    error_.reset();
    on_start();
    announce();
}

void Configurator::configure(const Settings& settings) {
    check_idle();
    Build build = build_for(settings);
    if (settings.background_build && builds_.has_started() && !build.ready())
        return builds_.queue(std::move(build));
    start(std::move(build));
}

void Configurator::poll() {
    check_idle();
    if (const std::optional<Settings> deferred = builds_.take_deferred()) configure(*deferred);
    try {
        if (std::optional<Build> build = builds_.take_ready()) start(std::move(*build));
    } catch (const Error& error) {
        fail_in_background(error);
    }
}

bool Configurator::reload() {
    if (!tools_.library.refresh()) return false;
    try {
        configure(builds_.wanted());
    } catch (const Error& error) {
        if (!builds_.running().settings.background_build) throw;
        fail_in_background(error);
    }
    return true;
}

void Configurator::favour(Verdict verdict) {
    verdict_ = std::move(verdict);
    const std::optional<Build> pending = builds_.pending();
    start(build_for(builds_.running().settings));
    if (pending) configure(pending->settings);
}

void Configurator::fail_in_background(const Error& error) {
    error_ = error.message(builds_.running().settings.hint_wording);
    if (log_) log_(*error_);
}

void Configurator::set_log(std::function<void(const std::string&)> log) {
    log_ = std::move(log);
    logged_.clear();
    announce();
}

void Configurator::announce() {
    if (!log_) return;
    const PipelineStatus now = status();
    std::vector<std::string> lines = now.warnings;
    if (!now.fallback.empty()) lines.insert(lines.begin(), "not zero-copy: " + now.fallback);
    lines.insert(lines.begin(), fmt::format("{} on {}", now.mode.name(), now.device));
    const std::vector<std::string> before = std::exchange(logged_, lines);
    for (const std::string& line : lines) {
        if (std::ranges::count(before, line) == 0) log_(line);
    }
}

PipelineStatus Configurator::status() const {
    const Build& build = builds_.running();
    const interop::Choice& choice = build.selection.choice;
    std::vector<std::string> warnings = build.warnings;
    if (const runtime::Job& job = executor_.effects(); !job.size().empty())
        std::ranges::move(idle_files(job.plan(), job.moment(job.size())),
                          std::back_inserter(warnings));
    if (verdict_) warnings.push_back(verdict_->account);
    return {.mode = choice.mode(),
            .device = choice.device->info().name,
            .driver = choice.device->info().driver,
            .gl_renderer = tools_.modes.gl() ? tools_.modes.gl()->renderer : "",
            .detail = frames_.route_detail(),
            .fallback = build.selection.fallback,
            .zero_copy = choice.route != nullptr && choice.route->zero_copy,
            .in_place = executor_.effects().plan().in_place,
            .cpu = choice.device->info().cpu,
            .building = builds_.pending().has_value(),
            .warnings = std::move(warnings),
            .built = builds_.pending() ? builds_.pending()->progress() : 1};
}

}  // namespace baton::api
