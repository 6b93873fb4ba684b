#include "runtime/exec/programs.hpp"

#include "compiler/effect/driver_log.hpp"
#include "core/format.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <numeric>

namespace baton::runtime {
namespace {

using Entries = std::span<const lang::Entry>;

emit::Module print_kernels(const plan::Target& target, Entries entries, std::string_view language) {
    return emit::print(
        entries, language,
        {.cpu = target.cpu, .lanes = target.lanes, .gl = target.gl.value_or(GlLimits{})});
}

/// Fills in what depends on the target: the text, and for GLSL each kernel's units.
compute::ProgramSource printed(compute::ProgramSource source, const plan::Target& target,
                               Entries entries, std::string_view language) {
    source.text = print_kernels(target, entries, language).text;
    for (std::size_t i = 0; target.gl && i < entries.size(); ++i)
        source.kernels[i].units = emit::units_of(entries[i], *target.gl).value();
    return source;
}

bool is_texture(const plan::Resource& resource) {
    return resource.texture != Texture::none;
}

bool gives_size(const effect::Effect& file, const effect::Call& call) {
    bool found = false;
    for (const effect::Call::Argument& argument : call.arguments) {
        found |= argument.binding >= 0 && file.bindings[argument.binding].texture != Texture::none;
        for (const lang::Expr& number : argument.numbers)
            visit(number, [&](const lang::Expr& each) {
                found |= each->op == lang::Op::access && each->member.ends_with("res");
            });
    }
    return found;
}

compute::NativeArgument native_argument(const effect::Effect& file,
                                        const effect::Call::Argument& argument) {
    using Kind = compute::NativeArgument::Kind;
    const auto numbers = [](bool whole) { return whole ? Format::r32i : Format::r32f; };
    if (argument.binding < 0) {
        const bool whole = std::ranges::all_of(
            argument.numbers, [](const lang::Expr& each) { return each->type.has_integers(); });
        return {Kind::numbers, argument.name, numbers(whole), argument.numbers.size()};
    }
    const effect::Binding& binding = file.bindings[argument.binding];
    if (binding.kind == effect::Binding::Kind::buffer)
        return {Kind::array, argument.name, numbers(binding.type.is_integer())};
    const PixelLayout layout(binding.storage());
    return {binding.texture == Texture::none ? Kind::layer : Kind::image, argument.name,
            binding.format.value(), binding.packing.planar ? layout.channel_bytes : layout.bytes(),
            binding.writable};
}

compute::ProgramSource source_of(const plan::Plan& plan, Entries entries,
                                 std::string_view language) {
    compute::ProgramSource shapes{
        .text = {},
        .kernels = {},
        .images = plan.images || std::ranges::any_of(plan.resources, is_texture),
        .read_write_images = plan.images && plan.in_place};
    for (const lang::Entry& entry : entries) {
        const plan::Kernel& kernel =
            *std::ranges::find(plan.kernels, static_cast<std::size_t>(&entry - plan.entries.data()),
                               [&](const plan::Kernel& each) { return plan.program_of(each); });
        shapes.kernels.push_back({kernel.name, kernel.fields_bytes, kernel.arguments.size(),
                                  kernel.items, kernel.idles});
    }
    compute::ProgramSource source = printed(shapes, plan.target, entries, language);
    if (plan::Target large = plan.target; large.gl) {
        large.gl->pixels_as_texels = true;
        source.for_large_buffers = [shapes, large,
                                    own = std::vector(entries.begin(), entries.end())] {
            return printed(shapes, large, own, "gl");
        };
    }
    return source;
}

}  // namespace

emit::Module print_kernels(const plan::Plan& plan, std::string_view language) {
    return print_kernels(plan.target, plan.entries, language);
}

compute::ProgramSource source_of(const plan::Plan& plan, std::string_view language) {
    return source_of(plan, plan.entries, language);
}

compute::ProgramSource source_of(const plan::Drawing& drawing) {
    // Programs are known by their text, and keep their units.
    std::string text = drawing.shader->text;
    for (const GlUnit& unit : drawing.units)
        text += fmt::format("// {} {} {} {}\n", name_of(unit.format), unit.sampling.linear,
                            unit.sampling.mipmapped, static_cast<int>(unit.sampling.wrap));
    return {.text = text,
            .kernels = {{.name = "main", .memories = drawing.units.size(), .units = drawing.units}},
            .explain = [shader = drawing.shader](std::string_view log, bool is_vertex) {
                return shader->explain(log, is_vertex);
            }};
}

compute::ProgramSource source_of(const std::shared_ptr<const effect::Effect>& file) {
    const auto place_of = [file](int line) -> std::optional<lang::Location> {
        const std::vector<lang::Location>& lines = file->kernel_text->lines;
        if (line < 1 || std::cmp_greater(line, lines.size() + file->calls.size()))
            return std::nullopt;
        return std::cmp_less_equal(line, lines.size()) ? lines[line - 1]
                                                       : file->calls[line - 1 - lines.size()].at;
    };
    compute::ProgramSource source{.text = file->kernel_text->text,
                                  .kernels = {},
                                  .explain = [file, place_of](std::string_view log, bool) {
                                      return effect::errors_in_log(log, file->source->path,
                                                                   place_of);
                                  }};
    for (const effect::Block& block : file->calls) {
        const effect::Call& call = block.call.value();
        const auto error_text = [file, &block, &call](int argument, const std::string& text) {
            return diagnostic(argument < 0 ? block.at : call.arguments[argument].at, "error", text);
        };
        compute::NativeKernel& kernel =
            source.natives.emplace_back(compute::NativeKernel{call.function,
                                                              {},
                                                              static_cast<bool>(call.shared),
                                                              !call.grid.empty(),
                                                              gives_size(*file, call),
                                                              error_text});
        for (const effect::Call::Argument& argument : call.arguments)
            kernel.arguments.push_back(native_argument(*file, argument));
    }
    return source;
}

Programs RecentPrograms::build(const DevicePtr& device, const plan::Plan& plan,
                               const compute::CacheOptions& cache) {
    Programs programs(plan.entries.size());
    for (const plan::Drawing& drawing : plan.shaders)
        programs.push_back({get(device, source_of(drawing), cache)});
    for (const plan::Native& native : plan.natives)
        programs.push_back(
            {native.effect->kernel_text ? get(device, source_of(native.effect), cache) : nullptr});
    if (plan.entries.empty()) return programs;
    if (!device->info().compiles_side_by_side) {
        const auto whole = get(device, source_of(plan, device->language()), cache);
        for (int i = 0; i < std::ssize(plan.entries); ++i) programs[i] = {whole, i};
        return programs;
    }
    // The longest first, since the last to start decides when all are done.
    std::vector<std::size_t> order(plan.entries.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, std::greater(),
                      [&](std::size_t i) { return plan.entries[i].function->weight; });
    std::atomic<std::size_t> taken = 0;
    const auto work = [&] {
        for (std::size_t next = taken++; next < order.size(); next = taken++) {
            const Entries one = Entries(plan.entries).subspan(order[next], 1);
            programs[order[next]] = {get(device, source_of(plan, one, device->language()), cache)};
        }
    };
    std::vector<std::future<void>> helpers;
    while (helpers.size() + 1 <
           std::min<std::size_t>(order.size(), std::thread::hardware_concurrency()))
        helpers.push_back(std::async(std::launch::async, work));
    work();
    for (std::future<void>& helper : helpers) helper.get();
    return programs;
}

std::shared_ptr<const compute::Program> RecentPrograms::get(const DevicePtr& device,
                                                            const compute::ProgramSource& source,
                                                            const compute::CacheOptions& cache) {
    std::unique_lock lock(mutex_);
    const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
        return entry.device == device && entry.text == source.text;
    });
    if (found != entries_.end()) {
        entries_.splice(entries_.begin(), entries_, found);
        return found->program;
    }
    lock.unlock();
    Entry built{device, source.text, build_cached(*device, source, cache)};
    lock.lock();
    if (entries_.size() >= (device->info().compiles_side_by_side ? 128 : 8)) entries_.pop_back();
    return entries_.emplace_front(std::move(built)).program;
}

}  // namespace baton::runtime
