#include "tools/cli/output.hpp"

#include <unistd.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "demo/scene/chains.hpp"
#include "tools/cli/interrupt.hpp"

namespace baton::cli {

using Role = EffectInfo::Role;

void FrameWriter::write(Image image, const Path& path, const io::Target& target) {
    // Raw frames must stay in order, so only one is under way.
    const std::size_t most =
        path == "-" ? 1 : std::clamp(std::thread::hardware_concurrency(), 2U, 4U);
    while (pending_.size() >= most) {
        std::future<void> oldest = std::move(pending_.front());
        pending_.pop_front();
        oldest.get();
    }
    pending_.push_back(
        std::async(std::launch::async, [image = std::move(image), path, target]() mutable {
            if (path == "-") {
                flip_rows(image);
                print({reinterpret_cast<const char*>(image.pixels.data()), image.pixels.size()});
            } else {
                write_file(path, io::encode_picture(std::move(image), target));
            }
        }));
}

void FrameWriter::finish() {
    for (std::future<void>& each : std::exchange(pending_, {})) each.get();
}

Image MovieWriter::write(Image samples, int frame) {
    if (!encoder_) std::ranges::for_each(encoder_.emplace(target_, samples.size).notes(), say);
    if (pending_.valid()) pending_.get();
    std::swap(samples, samples_);
    pending_ = std::async(std::launch::async, [this, frame] {
        encoder_->write(samples_, target_.delay + frames_.tick(frame),
                        target_.delay + frames_.tick(frame + 1));
    });
    return samples;
}

void MovieWriter::finish() {
    if (pending_.valid()) pending_.get();
    if (encoder_ && !interrupted()) encoder_->finish();
}

void Progress::advance() {
    ++done_;
    const double now = watch_.elapsed();
    if (now < next_draw_ || isatty(STDERR_FILENO) == 0) return;
    next_draw_ = now + 100;
    shown_ = true;
    const double rate = 1000 * static_cast<double>(done_) / now;
    if (total_ == 0) return fmt::print(stderr, "\r{} done, {:.1f} a second\x1b[K", done_, rate);
    fmt::print(stderr, "\r[{:<30}] {}/{}, {:.1f} a second, {:.0f} s left\x1b[K",
               std::string(30 * done_ / total_, '#'), done_, total_, rate,
               static_cast<double>(total_ - done_) / rate);
}

void Progress::clear() {
    if (std::exchange(shown_, false)) std::fputs("\r\x1b[K", stderr);
}

io::Target target_of(const Options& options, const std::string& output, const io::Origin& origin,
                     Format frame) {
    if (video::is_movie_file(output))
        return {.space = video::target_for(output, options.movie_wishes()).colours.space()};
    if (output != "-") return io::target_for(output, options.wishes, origin, frame);
    if (options.wishes.bits || !options.wishes.space.empty())
        bad_usage("raw video is sRGB, or linear as floats; it takes no --bits or --out-space");
    return {.format = options.wishes.format.value_or(Format::rgba8)};
}

void suit_default_chain(Chain& chain, const io::Target& target, bool is_float_picture) {
    if (target.space.is_hdr()) {
        // What follows a tone curve expects values from 0 to 1.
        chain.erase(std::ranges::find(chain, Role::tone_curve, scene::role_of), chain.end());
    } else if (target.floats && is_float_picture) {
        say("the default chain tone-maps this picture, though the output holds floats; -e none "
            "keeps its light");
    }
    if (target.bits != 16 || target.floats) return;
    for (Step& step : chain) {
        if (scene::role_of(step) != Role::last) continue;
        if (std::ranges::count(describe_effect(step.effect).parameters, "bits",
                               &ParameterInfo::name) > 0)
            step.values["bits"] = "16";
    }
}

void map_to_sdr(Chain& chain) {
    if (std::ranges::count(chain, Role::tone_curve, scene::role_of) > 0) return;
    say("the clip is HDR, so it is tone-mapped first; -e tonemap, or any effect with '#role "
        "tone_curve', chooses how, and --out-space pq keeps it HDR");
    chain.insert(chain.begin(), scene::default_chain("hdr_video").at(0));
}

bool has_keys(const Chain& chain) {
    return std::ranges::any_of(chain, [](const Step& step) { return !step.keys.empty(); });
}

void announce(const Status& status) {
    for (const std::string& warning : status.warnings) say(warning);
    say(fmt::format("{} on {}{}", status.mode.name(), status.device,
                    status.in_place ? ", in place" : ""));
    if (!status.fallback.empty()) say("not zero-copy: " + status.fallback);
}

}  // namespace baton::cli
