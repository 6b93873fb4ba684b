#include "tools/cli/output.hpp"

#include <unistd.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "demo/scene/chains.hpp"
#include "tools/cli/interrupt.hpp"
#include "tools/cli/tracing.hpp"

namespace baton::cli {

using Role = EffectInfo::Role;

Image RawSink::write(Image result, const SourceFrame&) {
    finish(true);
    std::swap(result, writing_);
    pending_ = std::async(std::launch::async, [this] {
        if (!writing_.format.top_row_first) flip_rows(writing_);
        print({reinterpret_cast<const char*>(writing_.pixels.data()), writing_.pixels.size()});
    });
    return result;
}

void run_loop(FrameSource& source, Pipeline& pipeline, FrameSink& sink, Progress& progress,
              Tracing& tracing) {
    baton::render(source, pipeline, sink, [&](bool has_frame) {
        if (has_frame) progress.advance();
        tracing.next();
        return !interrupted();
    });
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

media::Target target_of(const Options& options, const std::string& output,
                        const media::Origin& origin, Format frame) {
    if (video::is_movie_file(output))
        return {.space = video::target_for(output, options.movie(), {origin}).colours.space()};
    if (output != "-") return media::target_for(output, options.picture, origin, frame);
    if (options.picture.bits || !options.picture.space.empty())
        bad_usage("raw video is sRGB, or linear as floats; it takes no --bits or --out-space");
    return {.format = options.picture.format.value_or(Format::rgba8)};
}

void suit_default_chain(Chain& chain, const media::Target& target, bool is_float_picture) {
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

bool has_tone_curve(const Chain& chain) {
    return std::ranges::count(chain, Role::tone_curve, scene::role_of) > 0;
}

void map_to_sdr(Chain& chain, double peak) {
    say("the input is HDR, so it is tone-mapped first; -e tonemap, or any effect with '#role "
        "tone_curve', chooses how, and --out-space pq keeps it HDR");
    chain.insert(chain.begin(), scene::hdr_chain(peak).at(0));
}

void announce(const PipelineStatus& status) {
    for (const std::string& warning : status.warnings) say(warning);
    say(fmt::format("{} on {}{}", status.mode.name(), status.device,
                    status.in_place ? ", in place" : ""));
    // On a CPU no route is zero-copy, so there is nothing to mend.
    if (!status.fallback.empty() && !status.cpu) say("not zero-copy: " + status.fallback);
}

}  // namespace baton::cli
