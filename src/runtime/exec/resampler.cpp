#include "runtime/exec/resampler.hpp"

#include "core/format.hpp"
#include "device/compute/instrument.hpp"
#include "runtime/exec/job.hpp"

namespace baton::runtime {

void Resampler::resample(const DevicePtr& device, Format format, bool integers, const Pixels& from,
                         const Pixels& to) const {
    const instrument::Unrecorded unrecorded;
    Steps steps{effect::instantiate(library_.helper("resampled_state"))};
    const effect::Effect& effect = *steps[0].effect;
    const int holds = effect.find("holds");
    steps[0].values[holds] = parse_value(effect.bindings[holds], integers             ? "integers"
                                                                 : is_encoded(format) ? "bytes"
                                                                                      : "reals");
    steps[0].values[effect.find("size")] = {1.0 * to.size.width, 1.0 * to.size.height};
    const plan::PixelRequest request{.graph = steps,
                                     .target = target_of(device->info()),
                                     .format = format,
                                     .out_format = format};
    Job job(compiler_.compile(device, request).get(), steps, {}, nullptr);
    job.resize(from.size);
    job.run({.frame = from.memory, .result = to.memory}, {}, nullptr);
    device->finish();
}

}  // namespace baton::runtime
