// Evaluates a plan's sizes and fields on the host.
#include <algorithm>
#include <cstring>

#include "compiler/lang/build.hpp"
#include "compiler/lang/evaluate.hpp"
#include "compiler/plan/plan.hpp"
#include "core/error.hpp"
#include "core/limits.hpp"

namespace baton::plan {
namespace {

double value_of(const HostValue& wanted, const Moment& moment) {
    using enum HostValue::Kind;
    const Size size = wanted.picture.empty() ? moment.frame : moment.pictures->at(wanted.picture);
    switch (wanted.kind) {
        case width:
            return size.width;
        case height:
            return size.height;
        case length: {
            const effect::Instance& step = moment.steps[wanted.step];
            const std::size_t elements = step.values[wanted.binding].size() /
                                         step.effect->bindings[wanted.binding].type.components;
            return static_cast<double>(elements);
        }
        case frame_pitch:
            return moment.pitches.frame;
        case result_pitch:
            return moment.pitches.result;
        case repeat:
            return moment.repeat;
        case first_iteration:
            return 0;
        case last_iteration:
            return moment.steps[wanted.step].iterations - 1;
        case time:
            return moment.time;
        case time_step:
            return moment.time_step;
        case frame:
            return moment.frame_number;
        case iteration:
            return moment.iteration;
        case restart:
            return moment.restart ? 1 : 0;
        case camera:
            return moment.camera->at(wanted.component);
        case named:
        case value:
            break;
    }
    return moment.steps[wanted.step].values[wanted.binding][wanted.component];
}

/// `named` holds those of `Plan::named` that have been worked out so far.
lang::Evaluator evaluator_for(const Plan& plan, const Moment& moment,
                              std::vector<lang::Value>& named) {
    return lang::Evaluator([&](const lang::Variable& input) {
        const HostValue& wanted = plan.host_values[input.tag];
        if (wanted.kind != HostValue::Kind::named)
            return lang::Value{bits_of(value_of(wanted, moment), input.type.scalar)};
        while (std::ssize(named) <= wanted.step)
            named.push_back(evaluator_for(plan, moment, named)(plan.named[named.size()]));
        return lang::Value{named[wanted.step][wanted.component]};
    });
}

int divide_up(int a, int b) {
    return (a - 1) / b + 1;
}

}  // namespace

Extent Extent::fixed(Size size) {
    return {compose(lang::ints(2), {lang::integer(size.width), lang::integer(size.height)})};
}

Extent Extent::shrunk(int scale) const {
    if (!is_fixed()) {
        const std::int64_t total = std::int64_t{downscale} * scale;
        return {base, static_cast<int>(std::min<std::int64_t>(total, limits::picture_side))};
    }
    const auto side = [&](int lane) {
        return divide_up(static_cast<int>(number_in(base, lane)), scale);
    };
    return fixed({side(0), side(1)});
}

bool Extent::operator==(const Extent& other) const {
    return downscale == other.downscale &&
           (base ? base->hash : 0) == (other.base ? other.base->hash : 0);
}

Size size_of(const Plan& plan, const Extent& extent, const Moment& moment) {
    Size size = moment.frame;
    if (extent.base) {
        std::vector<lang::Value> named;
        const lang::Value sides = evaluator_for(plan, moment, named)(extent.base);
        size = {static_cast<int>(sides[0]), static_cast<int>(sides[1])};
        if (std::max(size.width, size.height) > limits::picture_side) {
            bad_input("an effect asks for a layer of {}x{}; the limit is {} a side", size.width,
                      size.height, limits::picture_side);
        }
    }
    return {divide_up(size.width, extent.downscale), divide_up(size.height, extent.downscale)};
}

void check_mixed_sizes(const Plan& plan, const Moment& moment) {
    for (const MixedSizes& step : plan.mixed_sizes) {
        const Size input = size_of(plan, step.input, moment);
        const Size result = size_of(plan, step.result, moment);
        if (input == result) continue;
        bad_input("{} changes the size from {}x{} to {}x{}, so it cannot have a mix or a mask",
                  step.effect, input.width, input.height, result.width, result.height);
    }
}

int repeats_of(const Plan& plan, const Kernel& kernel, const Moment& moment) {
    if (!kernel.repeats) return 1;
    std::vector<lang::Value> named;
    const auto count =
        static_cast<int>(evaluator_for(plan, moment, named)(kernel.repeats->count)[0]);
    if (count > kernel.repeats->most) {
        lang::error_at(
            kernel.repeats->at, "this pass would repeat {} times; the limit is {}{}", count,
            kernel.repeats->most,
            kernel.repeats->most < limits::iterations ? " with this step's iterations" : "");
    }
    return count;
}

std::vector<std::string> idle_files(const Plan& plan, const Moment& moment) {
    const auto is_on = [&](const FileSwitch& file, const Moment& when) {
        std::vector<lang::Value> named;
        return evaluator_for(plan, when, named)(file.is_on)[0] != 0;
    };
    std::vector<std::string> warnings;
    for (const FileSwitch& file : plan.switches) {
        const effect::Instance& step = moment.steps[file.step];
        const bool has_size = step.values[0][0] != 1 || step.values[1][0] + step.values[2][0] > 0;
        // A row of files may have some for each size, and leave the others off.
        const auto works = [&](const FileSwitch& other) {
            return other.step == file.step && is_on(other, moment);
        };
        if (is_on(file, moment) || (has_size && std::ranges::any_of(plan.switches, works)))
            continue;
        std::vector<effect::Instance> steps(moment.steps.begin(), moment.steps.end());
        Moment trial = moment;
        trial.steps = steps;
        const auto turns_it_on = [&](double scale) {
            std::ranges::copy(std::array<effect::Numbers, 3>{{{scale}, {0}, {0}}},
                              steps[file.step].values.begin());
            return is_on(file, trial);
        };
        constexpr std::array scales{2.0, 1.0, 1.5, 3.0, 4.0, 0.5, 8.0, 0.25};
        const auto* const scale = std::ranges::find_if(scales, turns_it_on);
        warnings.push_back(fmt::format(
            "warning: no pass of {} runs {}", file.file,
            scale != scales.end() ? fmt::format("at this size; scale={} would turn it on", *scale)
                                  : "on this picture at any scale; see its HOOK and WHEN lines"));
    }
    return warnings;
}

bool is_shut(const Gates& gates, const Moment& moment) {
    return std::ranges::any_of(gates, [&](const Gate& gate) {
        return static_cast<float>(moment.steps[gate.step].values[gate.binding][0]) == 0;
    });
}

std::array<double, 4> region_of(const Plan& plan, const Moment& moment) {
    std::vector<lang::Value> named;
    const lang::Value bits = evaluator_for(plan, moment, named)(plan.region);
    std::array<double, 4> region{};
    std::ranges::transform(bits, region.begin(),
                           [](auto each) { return number_of(each, lang::Scalar::f32); });
    return region;
}

bool FieldValues::update(const Plan& plan, const Kernel& kernel, const Moment& moment) {
    const bool is_first = bytes_.empty();
    bytes_.resize(kernel.fields_bytes);
    std::vector<lang::Value> named;
    std::optional<lang::Evaluator> evaluate;
    std::size_t next = 0;
    for (const Field& field : kernel.fields) {
        bool changed = is_first;
        for (const int index : field.moving) {
            const double now = value_of(plan.host_values[index], moment);
            if (next == seen_.size()) seen_.push_back(now);
            changed |= std::exchange(seen_[next++], now) != now;
        }
        if (!changed) continue;
        if (!evaluate) evaluate = evaluator_for(plan, moment, named);
        std::memcpy(&bytes_[field.offset], (*evaluate)(field.value).data(),
                    field.value->type.bytes());
    }
    return evaluate.has_value();
}

std::size_t bytes_moved(const Plan& plan, const Kernel& kernel, const Moment& moment) {
    std::size_t bytes = 0;
    for (const Argument& argument : kernel.arguments) {
        const Resource& resource = plan.resources[argument.resource];
        const int directions = (argument.read ? 1 : 0) + (argument.written ? 1 : 0);
        const Size size = size_of(plan, resource.extent, moment);
        std::size_t each_way = resource.format.ycbcr ? byte_count(resource.format, size)
                                                     : size.area() * resource.element_bytes;
        // A GPU reads memory in sectors of 32 bytes.
        if (argument.taps)
            each_way =
                std::min(each_way, size_of(plan, kernel.grid, moment).area() * *argument.taps * 32);
        bytes += directions * each_way;
    }
    return bytes;
}

}  // namespace baton::plan
