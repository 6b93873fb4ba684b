// Refuses settings that cannot be right, before any driver starts.
#include <algorithm>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/limits.hpp"
#include "runtime/exec/build.hpp"

namespace baton::runtime {
namespace {

void check_layout(const ImageDescription& description, bool in_memory) {
    byte_count(description, {});
    if (in_memory) return;
    gl::pixel_type(description);
    if (!fits_texture(description))
        bad_usage("a packing or YCbCr is for memory, not for a texture");
}

}  // namespace

void check_settings(const Settings& settings) {
    if (settings.in_flight < 1 || settings.in_flight > limits::frames_in_flight) {
        bad_usage("frames in flight must be 1 to {}, not {}", limits::frames_in_flight,
                  settings.in_flight);
    }
    if (settings.iterations < 1 || settings.iterations > limits::iterations) {
        bad_usage("iterations must be 1 to {}, not {}", limits::iterations, settings.iterations);
    }
    if (settings.precision != 32 && settings.precision != 64)
        bad_usage("the precision must be 32 or 64");
    if (settings.schedule.block.area() > 16384) bad_usage("a work-group has at most 16384 pixels");
    if (settings.max_size != Size{})
        check_size(settings.max_size.width, settings.max_size.height, "max_size");
    check_layout(settings.format, takes_memory(settings));
    check_layout(settings.out_format, true);
    for (const auto& [name, image] : settings.layers) {
        if (!image || image->pixels.size() != byte_count(image->format, image->size)) {
            bad_usage("the layer '{}' does not hold the pixels that its size and format need",
                      name);
        }
        check_size(image->size.width, image->size.height, name);
    }
    for (const auto& [name, input] : settings.inputs) {
        if (name == "src" || name.empty()) bad_usage("'{}' cannot name an input", name);
        if (name == "depth" && input.format != Format::r32f)
            bad_usage("the input 'depth' must be r32f");
        check_layout(input.format, takes_memory(settings));
        if (input.size != Size{}) check_size(input.size.width, input.size.height, name);
    }
    const auto [left, bottom, right, top] = settings.overscan;
    if (std::min({left, bottom, right, top}) < 0 ||
        std::max({left, bottom, right, top}) > limits::picture_side)
        bad_usage("overscan must be 0 to {} pixels", limits::picture_side);
    if (takes_memory(settings) &&
        (!settings.deformers.empty() || !settings.generator.chain.empty())) {
        bad_usage(
            "deformers and generators make GL objects to draw with, so they need use_gl and no "
            "from_memory");
    }
}

}  // namespace baton::runtime
