// Changing what the engine runs. frames.cpp and memory_frames.cpp have what it does in each frame,
// and values.cpp the changes that need no new plan.
#include "runtime/exec/engine.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/format.hpp"
#include "runtime/exec/topology.hpp"

namespace baton::runtime {
namespace {

bool differs_only_in_chains(Settings one, const Settings& other) {
    one.effects = other.effects;
    one.deformers = other.deformers;
    one.iterations = other.iterations;
    return one == other;
}

}  // namespace

Engine::Engine(const Settings& settings, interop::Backends backends,
               const std::function<void()>& meanwhile)
    : modes(std::move(backends),
            settings.use_gl ? std::optional(gl::attach(settings.gl_loader)) : std::nullopt,
            compiler) {
    const Recipe recipe = recipe_for(settings);
    if (meanwhile) meanwhile();
    adopt(recipe);
}

Recipe Engine::recipe_for(const Settings& settings) {
    if (settings.mesh && settings.mesh != settings_.mesh) check_mesh(*settings.mesh);
    return make_recipe(settings, library, modes, compiler, needs(settings));
}

void Engine::check_idle() const {
    if (phase_ != Phase::idle) bad_usage("this cannot be done between begin() and end()");
}

void Engine::configure(const Settings& settings) {
    check_idle();
    if (settings.use_gl != modes.gl().has_value())
        bad_usage("use_gl cannot change; make another Pipeline");
    Recipe recipe = recipe_for(settings);
    if (settings.background_build && effects_ && !recipe.ready()) {
        building_ = std::move(recipe);
    } else {
        adopt(recipe);
        building_.reset();
    }
    deferred_.reset();
}

Needs Engine::needs(const Settings& settings) const {
    const bool raced =
        race_ && settings.mode == settings_.mode && settings.device == settings_.device;
    return {hook_ != nullptr, raced ? std::optional(race_->verdict.mode) : std::nullopt};
}

void Engine::set_hook(std::function<void(const NativeFrame&)> hook) {
    std::swap(hook_, hook);
    const auto in_gl = [&](const Recipe& recipe) {
        return modes.is_in_gl(recipe.selection.choice.mode().backend);
    };
    if (!hook_ || !current_ || (!in_gl(*current_) && !(building_ && in_gl(*building_)))) return;
    try {
        check_idle();
        adopt(make_recipe(wanted(), library, modes, compiler, needs(wanted())));
        building_.reset();
    } catch (...) {
        std::swap(hook_, hook);
        throw;
    }
}

void Engine::choose_fastest(Size size) {
    if (settings_.mode.backend != "fastest" || !current_) return;
    if (race_ && settings_.background_build) return;
    const bool similar =
        race_ && size.area() < 2 * race_->size.area() && race_->size.area() < 2 * size.area();
    if (similar && (std::exchange(race_checked_, true) || race_->subject == subject_of(*current_)))
        return;
    baton::check_size(size.width, size.height, "the frame");
    settings();
    race_ = Race{find_fastest(*current_, size, library, modes, compiler, needs(settings_)),
                 subject_of(*current_), size};
    adopt(make_recipe(settings_, library, modes, compiler, needs(settings_)));
}

bool Engine::reload() {
    if (!library.refresh()) return false;
    try {
        configure(Settings(wanted()));
    } catch (const Error& error) {
        if (!settings_.background_build) throw;
        fail_in_background(error);
    }
    return true;
}

void Engine::fail_in_background(const Error& error) {
    build_error = error.what();
    if (log_) log_(error.what());
}

void Engine::set_log(std::function<void(const std::string&)> log) {
    log_ = std::move(log);
    logged_.clear();
    announce();
}

void Engine::announce() {
    if (!log_) return;
    const Status now = status();
    std::vector<std::string> lines = now.warnings;
    if (!now.fallback.empty()) lines.insert(lines.begin(), "not zero-copy: " + now.fallback);
    lines.insert(lines.begin(), fmt::format("{} on {}", now.mode.name(), now.device));
    const std::vector<std::string> before = std::exchange(logged_, lines);
    for (const std::string& line : lines) {
        if (std::ranges::count(before, line) == 0) log_(line);
    }
}

void Engine::adopt_when_built() {
    if (const std::optional<Settings> deferred = std::exchange(deferred_, {})) configure(*deferred);
    if (!building_ || !building_->ready()) return;
    const Recipe recipe = std::move(*building_);
    building_.reset();
    try {
        adopt(recipe);
    } catch (const Error& error) {
        fail_in_background(error);
    }
}

void Engine::adopt(const Recipe& recipe) {
    // First all that can fail, beside what is running.
    const Size size = effects_ ? effects_->size() : Size{};
    const std::shared_ptr<Job> effects = job_after(effects_, recipe.effects, size, resampler_);
    Jobs feeds;
    for (const Order& order : recipe.feeds) {
        feeds.push_back(job_after(feeds.size() < feeds_.size() ? feeds_[feeds.size()] : nullptr,
                                  order, order.size, resampler_));
    }
    std::unique_ptr<Link> link;
    if (link_) {
        LinkShape shape =
            link_shape(recipe.settings, recipe.selection.choice, *effects, feeds, size);
        if (shape != link_->shape()) link = std::make_unique<Link>(std::move(shape));
    }
    effects->set_values(recipe.effects.steps);
    for (std::size_t i = 0; i < feeds.size(); ++i) feeds[i]->set_values(recipe.feeds[i].steps);

    const bool feeds_go_on =
        std::ranges::equal(feeds, feeds_, [](auto& a, auto& b) { return a->continues(*b); });
    if (feeds_go_on && link) carry_feeds();
    if (!feeds_go_on) restart_feeds(feeds);
    if (link) replace_link(std::move(link));
    if (effects != effects_) host_frames_ = {};
    if (recipe.selection.choice.device != device() || !recipe.settings.time_kernels)
        timers_.reset();
    if (recipe.settings.time_kernels && !timers_) timers_ = std::make_unique<KernelTimers>();
    if (recipe.settings.mode != settings_.mode || recipe.settings.device != settings_.device)
        race_.reset();
    race_checked_ = false;
    effects_ = effects;
    feeds_ = std::move(feeds);
    settings_ = recipe.settings;
    selection_ = recipe.selection;
    warnings_ = recipe.warnings;
    build_error.reset();
    if (has_run_) good_ = std::move(current_);
    if (good_ && !differs_only_in_chains(good_->settings, recipe.settings)) good_.reset();
    current_ = recipe;
    has_run_ = false;
    edited_ = true;
    announce();
}

void Engine::check_loops(bool wait) {
    try {
        effects_->check_loops(wait || !has_run_);
        for (const auto& feed : feeds_) feed->check_loops(wait || !has_run_);
    } catch (const Error&) {
        has_run_ = false;
        if (settings_.background_build && !building_) building_ = std::exchange(good_, {});
        throw;
    }
    has_run_ = true;
}

/// The feeds' state is already past the frames that wait in the old link's slots, so those frames
/// are copied out rather than made again.
void Engine::carry_feeds() {
    const LinkShape& shape = link_->shape();
    for (std::int64_t frame = frame_ + std::ssize(carried_); frame < next_feed_; ++frame) {
        link_->await(slot_of(frame));
        std::vector<interop::GlObject>& copies = carried_.emplace_back();
        for (std::size_t share = shape.first_feed; share < shape.shares.size(); ++share) {
            copies.push_back(link_->object(slot_of(frame), share).duplicate());
        }
    }
}

void Engine::restart_feeds(const Jobs& feeds) {
    for (const auto& feed : feeds) feed->restart();
    carried_.clear();
    next_feed_ = frame_;
}

void Engine::replace_link(std::unique_ptr<Link> link) {
    link_ = std::move(link);
    in_flight_.clear();
    last_ = {};
}

void Engine::restart() {
    check_idle();
    effects_->restart();
    cameras.restart();
    restart_feeds(feeds_);
}

void Engine::copy_state(const Engine& other, Size size) {
    check_idle();
    resize(size);
    effects_->copy_state(*other.effects_, resampler_);
}

void Engine::resize(Size size) {
    if (size == effects_->size()) return;
    baton::check_size(size.width, size.height, "the frame");
    std::unique_ptr<Link> link;
    if (modes.gl()) {
        const int most = selection_.choice.route->images ? std::min(modes.gl()->max_texture_side,
                                                                    device()->info().max_image_side)
                                                         : modes.gl()->max_texture_side;
        if (size.width > most || size.height > most) {
            bad_input("the frame, {}x{}, is too large; this device's limit is {} pixels a side",
                      size.width, size.height, most);
        }
        link = std::make_unique<Link>(
            link_shape(settings_, selection_.choice, *effects_, feeds_, size));
    }
    effects_->resize(size, resampler_);
    host_frames_ = {};
    if (link_) carry_feeds();
    replace_link(std::move(link));
}

Status Engine::status() const {
    const Choice& choice = selection_.choice;
    std::vector<std::string> warnings = warnings_;
    if (race_) warnings.push_back(race_->verdict.account);
    return {.mode = choice.mode(),
            .device = choice.device->info().name,
            .driver = choice.device->info().driver,
            .gl_renderer = modes.gl() ? modes.gl()->renderer : "",
            .detail = link_ ? link_->detail() : "",
            .fallback = selection_.fallback,
            .zero_copy = choice.route != nullptr && choice.route->zero_copy,
            .in_place = effects_->plan().in_place,
            .cpu = choice.device->info().cpu,
            .building = building_.has_value(),
            .warnings = std::move(warnings),
            .built = building_ ? building_->progress() : 1};
}

}  // namespace baton::runtime
