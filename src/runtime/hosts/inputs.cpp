#include "runtime/hosts/inputs.hpp"

#include "core/error.hpp"
#include "runtime/hosts/rows.hpp"

namespace baton::runtime {

void Inputs::set(std::string_view name, const InputSource& source) {
    const auto known = sources_.find(name);
    (known != sources_.end() ? known->second : sources_[std::string(name)]) = source;
}

InputSource Inputs::source_of(std::string_view name) const {
    const auto known = sources_.find(name);
    return known == sources_.end() ? InputSource{} : known->second;
}

GLuint Inputs::bring(const interop::SlotRing& ring, int slot, std::size_t share,
                     const CallersTexture& from, const Layout& layout) {
    const interop::Share& lent = ring.shape().shares[share];
    const GLuint to = ring.object(slot, share).name();
    // With frames in flight the texture must be copied, since the caller draws over it meanwhile.
    const bool only_read_now = !lent.to_gl && ring.shape().slots == 1;
    if (from.name == to || (only_read_now && from.fits(layout.format) && ring.borrow(from.name)))
        return from.name;
    blitter_.copy(from, to, layout.size, layout.format);
    return to;
}

void Inputs::gather(const interop::SlotRing& ring, int slot, const Given& given,
                    const Layout& frame, const Cameras& cameras, Textures& read) {
    const interop::RingShape& shape = ring.shape();
    read.frame = given.frame == 0 ? ring.object(slot, 0).name()
                                  : bring(ring, slot, 0, {given.frame, "the frame"}, frame);
    read.inputs.assign(ring.inputs(slot).begin(), ring.inputs(slot).end());
    for (std::size_t i = 0; i < shape.inputs.size(); ++i) {
        const interop::RingInput& input = shape.inputs[i];
        const interop::Share& share = shape.shares[shape.first_input + i];
        const Size size = input.follows_frame ? frame.size : share.size;
        GLuint& texture = read.inputs[i].texture;
        const bool is_depth = input.name == "depth";
        InputSource source =
            is_depth && given.depth != 0 ? InputSource{given.depth} : source_of(input.name);
        if (source.rows.pixels != nullptr) {
            gl::write_texture(
                texture, {input.format, size},
                packed(source.rows, size, input.format, input.format.top_row_first, spare_).data());
            continue;
        }
        if (source.texture == 0 && given.frame == 0) {
            if (!input.from_z_buffer) continue;
            source.texture = ring.z_buffer();
        }
        if (source.texture == 0)
            bad_usage("an effect binds {0}, so pass a {0} texture", input.name);
        const CallersTexture from(source.texture, input.name);
        from.expect_kind(input.format, input.name);
        const bool may_be_larger = input.follows_frame && (given.is_part || shape.padded);
        may_be_larger ? from.expect_room(size, input.name) : from.expect(size, input.name);
        if (!from.is_depth || !is_depth) {
            texture = bring(ring, slot, shape.first_input + i, from, {size, input.format});
        } else if (cameras.is_set()) {
            blitter_.make_linear(from, texture, size, cameras.depth_rows());
        } else {
            bad_usage(
                "a depth buffer can be made linear only with the camera; set the camera first");
        }
    }
}

}  // namespace baton::runtime
