#include "baton/media.hpp"
#include "core/format.hpp"

namespace baton::media {

Format working_format(const ImageDescription& description) {
    const bool is_usual = space_of(description) == space_of(description.storage);
    return is_usual && description != Format::rgba16 ? description.storage : Format::rgba32f;
}

Image Converter::operator()(Image image, ImageDescription to) {
    const ImageDescription& from = image.format;
    to.alpha = from.alpha;
    const bool same_values = space_of(from) == space_of(to) && !from.ycbcr && from.bits == 0 &&
                             !to.ycbcr && to.bits == 0;
    if (same_values || (converts_on_host(from) && converts_on_host(to)))
        return convert(std::move(image), to);

    const Settings settings{.mode = {backend_}, .format = from, .out_format = to, .use_gl = false};
    if (!pipeline_) pipeline_ = std::make_unique<Pipeline>(settings);
    if (pipeline_->settings() != settings) pipeline_->configure(settings);
    Image result = Image::zeroed(image.size, to);
    pipeline_->process(image.pixels.data(), result.pixels.data(), image.size);
    return result;
}

}  // namespace baton::media
