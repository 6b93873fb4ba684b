#include "runtime/exec/resampler.hpp"

#include "core/format.hpp"
#include "device/compute/instrument.hpp"
#include "runtime/exec/device_image.hpp"
#include "runtime/exec/job.hpp"

namespace baton::runtime {

Job& Resampler::prepare(const DevicePtr& device, Format format, Texture texture) {
    std::shared_ptr<Job>& job = jobs_[{device, format, texture}];
    if (job) return *job;
    const bool whole = channel_of(format) == Channel::whole;
    Steps steps{effect::instantiate(library_.helper(whole ? "resampled_ints" : "resampled_state"))};
    if (is_encoded(format)) steps[0].values[steps[0].effect->find("holds")] = {1};
    const plan::PixelRequest request{.graph = steps,
                                     .target = target_of(device->info()),
                                     .format = format,
                                     .out_format = format,
                                     .images = texture != Texture::none};
    job = std::make_shared<Job>(compiler_.compile(device, request).get(), steps, LayerImages{},
                                nullptr);
    // Some drivers finish compiling at the first launch.
    const std::array pixels{allocate_image(*device, format, {1, 1}, texture),
                            allocate_image(*device, format, {1, 1}, texture)};
    upload_image(*device, pixels[0]->memory(), Image::zeroed({1, 1}, format));
    resample(device, format, {pixels[0]->memory(), {1, 1}}, {pixels[1]->memory(), {1, 1}});
    device->finish();
    return *job;
}

void Resampler::resample(const DevicePtr& device, Format format, const Pixels& from,
                         const Pixels& to) {
    const instrument::Unrecorded unrecorded;
    Job& job =
        prepare(device, format,
                to.memory.kind == compute::Memory::Kind::image ? Texture::fetched : Texture::none);
    job.set_value(0, job.steps()[0].effect->find("size"),
                  {1.0 * to.size.width, 1.0 * to.size.height});
    job.resize(from.size);
    job.run({.frame = from.memory, .result = to.memory}, {}, nullptr);
}

}  // namespace baton::runtime
