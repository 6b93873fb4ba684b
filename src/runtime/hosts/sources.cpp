#include "runtime/hosts/sources.hpp"

#include "core/error.hpp"
#include "runtime/hosts/rows.hpp"

namespace baton::runtime {

void Sources::set(std::string_view name, const Source& source) {
    const auto known = sources_.find(name);
    (known != sources_.end() ? known->second : sources_[std::string(name)]) = source;
}

Source Sources::of(std::string_view name) const {
    const auto known = sources_.find(name);
    return known == sources_.end() ? Source{} : known->second;
}

GLuint Sources::bring(const Link& link, int slot, std::size_t share, const CallersTexture& from,
                      bool colour) {
    const interop::Share& lent = link.shape().shares[share];
    const Format format = lent.format.value_or(Format::rgba8);
    const GLuint to = link.object(slot, share).name();
    // A frame in flight is shown after the caller has drawn over its texture.
    const bool only_read_now = !lent.to_gl && link.shape().slots == 1;
    if (from.name == to || (only_read_now && from.fits(format, colour) && link.borrow(from.name)))
        return from.name;
    blitter_.copy(from, to, format, colour);
    return to;
}

void Sources::gather(const Link& link, int slot, const Given& given, const Cameras& cameras,
                     Read& read) {
    const LinkShape& shape = link.shape();
    read.frame = given.frame == 0 ? link.object(slot, 0).name()
                                  : bring(link, slot, 0, {given.frame, "the frame"}, true);
    read.inputs.assign(link.inputs(slot).begin(), link.inputs(slot).end());
    for (std::size_t i = 0; i < shape.inputs.size(); ++i) {
        const LinkInput& input = shape.inputs[i];
        const interop::Share& share = shape.shares[shape.first_input + i];
        GLuint& texture = read.inputs[i].texture;
        const bool is_depth = input.name == "depth";
        Source source = is_depth && given.depth != 0 ? Source{given.depth} : of(input.name);
        if (source.rows.pixels != nullptr) {
            const Format format = share.format.value_or(Format::rgba8);
            gl::write_texture(
                texture, {format, share.size},
                packed(source.rows, share.size, PixelLayout(format), given.top_row_first, spare_)
                    .data());
            continue;
        }
        if (source.texture == 0 && given.frame == 0) {
            if (!input.from_z_buffer) continue;
            source.texture = link.z_buffer();
        }
        if (source.texture == 0)
            bad_usage("an effect binds {0}, so pass a {0} texture", input.name);
        const CallersTexture from(source.texture, input.name);
        from.expect(share.size, input.name);
        if (!from.is_depth || !is_depth) {
            texture = bring(link, slot, shape.first_input + i, from, input.colour);
        } else if (cameras.is_set()) {
            blitter_.make_linear(from, texture, cameras.depth_rows());
        } else {
            bad_usage(
                "a depth buffer can be made linear only with the camera; set the camera first");
        }
    }
}

}  // namespace baton::runtime
