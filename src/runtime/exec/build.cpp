#include "runtime/exec/build.hpp"

#include <algorithm>
#include <bit>

#include "core/advice.hpp"
#include "core/error.hpp"
#include "core/format.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"
#include "runtime/exec/camera.hpp"

namespace baton::runtime {
namespace {

using Kind = effect::Library::Kind;
using Role = plan::Resource::Role;

/// GL has fewer formats than memory, and one packing.
void check_pixels(Format format, Packing packing, bool in_memory) {
    if (in_memory) return static_cast<void>(PixelLayout(format, packing));
    gl::pixel_type(format);
    if (packing != Packing{}) bad_usage("a packing is for memory, not for a texture");
}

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
    if (settings.schedule.block.area() > 16384) bad_usage("a block has at most 16384 pixels");
    check_pixels(settings.format, settings.packing, takes_memory(settings));
    check_pixels(settings.out_format, settings.out_packing, !settings.use_gl);
    for (const auto& [name, image] : settings.layers) {
        if (!image || image->pixels.size() != image->size.area() * bytes_per_pixel(image->format)) {
            bad_usage("the layer '{}' does not hold the pixels that its size and format need",
                      name);
        }
        check_size(image->size.width, image->size.height, name);
    }
    for (const auto& [name, input] : settings.inputs) {
        if (name == "src" || name.empty() || name.starts_with('#'))
            bad_usage("'{}' cannot name an input", name);
        if (name == "depth" && input.format != Format::r32f)
            bad_usage("the input 'depth' must be r32f");
        check_pixels(input.format, input.packing, takes_memory(settings));
        if (input.size != Size{}) check_size(input.size.width, input.size.height, name);
    }
    if (settings.out_alpha && !is_coverage(*settings.out_alpha))
        bad_usage("the result's alpha can be straight or premultiplied");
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
    if (settings.use_gl && settings.from_memory && settings.mode.backend == "fastest")
        bad_usage(
            "'fastest' cannot time frames that go from memory to a texture; name a back end, or "
            "'auto'");
}

bool reads_camera(const Steps& steps) {
    return std::ranges::any_of(steps, [](const effect::Instance& step) {
        return std::ranges::any_of(step.effect->bindings, &effect::Binding::camera);
    });
}

/// It follows from the settings alone, so that a renderer's shaders need not know the chain.
int attachment_of(const std::string& name, const std::map<std::string, InputLayer>& inputs) {
    constexpr std::array<std::string_view, 3> fixed{"depth", "normal", "motion"};
    const auto place = [&](std::string_view each) {
        return std::ranges::find(fixed, each) - fixed.begin();
    };
    if (!inputs.at(name).size.empty()) return -1;
    if (place(name) < 3) return 1 + static_cast<int>(place(name));
    const auto before = std::count_if(inputs.begin(), inputs.find(name), [&](const auto& other) {
        return place(other.first) == 3 && other.second.size.empty();
    });
    return before < 4 ? 4 + static_cast<int>(before) : -1;
}

bool writes(const Steps& steps, std::string_view attribute) {
    return std::ranges::any_of(steps, [&](const effect::Instance& step) {
        return std::ranges::any_of(step.effect->bindings, [&](const effect::Binding& binding) {
            return binding.writable && binding.source == attribute;
        });
    });
}

void add_geometry(Recipe& recipe, effect::Library& library, Compiler& compiler) {
    const Settings& settings = recipe.settings;
    const DevicePtr& device = recipe.selection.choice.device;
    const Steps deformers =
        library.resolve(settings.deformers, Kind::deformers, settings.iterations);
    if (!deformers.empty() && settings.precision == 64 && !device->info().doubles) {
        throw Unsupported(
            Error::Kind::unavailable,
            fmt::format("{} has no doubles; {}", device->info().name, advice::use_floats));
    }
    const auto add = [&](const Steps& steps, std::shared_ptr<const Mesh> mesh, std::size_t points) {
        recipe.feeds.push_back(
            {.compilation = compiler.compile(
                 device, point_request(settings, steps, target_of(device->info()), mesh.get())),
             .steps = steps,
             .mesh = std::move(mesh),
             .size = {static_cast<int>(points), 1}});
    };
    for (const effect::Instance& step : deformers) {
        if (step.effect->points_on_gpu > 0) continue;
        if (!settings.mesh) bad_usage("{} deforms a mesh, and there is none", step.effect->name);
        add(mesh_steps(deformers, *settings.mesh, library), settings.mesh,
            settings.mesh->point_count());
        break;
    }
    for (const effect::Instance& step : deformers) {
        const int usual =
            device->info().cpu ? step.effect->points_on_cpu : step.effect->points_on_gpu;
        if (usual > 0) add({step}, nullptr, step.points > 0 ? step.points : usual);
    }
}

/// Plans for the recipe's mode, and starts the builds.
void start_builds(Recipe& recipe, effect::Library& library, Compiler& compiler) {
    const Settings& settings = recipe.settings;
    recipe.feeds.clear();
    const Choice& choice = recipe.selection.choice;
    const bool images = choice.route != nullptr && choice.route->images;
    const plan::Target target = target_of(choice.device->info());
    plan::PixelRequest request = pixel_request(settings, recipe.effects.steps, target, images);
    request.schedule.in_place &=
        !takes_memory(settings) && (!images || choice.device->info().read_write_images);
    recipe.effects.compilation = compiler.compile(choice.device, request);

    if (const Generator& generator = settings.generator; !generator.chain.empty()) {
        check_size(generator.size.width, generator.size.height, "the generator");
        Order order{.steps = library.resolve(generator.chain, Kind::effects),
                    .size = generator.size};
        order.compilation =
            compiler.compile(choice.device, plan::PixelRequest{.steps = order.steps,
                                                               .target = target,
                                                               .format = std::nullopt,
                                                               .out_format = Format::rgba16f,
                                                               .images = images});
        recipe.feeds.push_back(std::move(order));
    }
    add_geometry(recipe, library, compiler);
}

/// Where the back end is left open, one that cannot run the chain is passed over.
void choose_mode(Recipe& recipe, effect::Library& library, Modes& modes, Compiler& compiler,
                 const Needs& needs) {
    const Settings& settings = recipe.settings;
    std::set<std::string> unfit;
    for (const std::string& backend : modes.names(&Mode::backend)) {
        if (needs.native_queue && modes.is_in_gl(backend)) unfit.insert(backend);
    }
    const auto any_left = [&] {
        return std::ranges::any_of(modes.names(&Mode::backend, settings.mode),
                                   [&](const std::string& name) { return !unfit.contains(name); });
    };
    modes.check(settings.mode);
    const bool needs_gl = first_shader(recipe.effects.steps) != nullptr;
    for (const std::string& backend : modes.names(&Mode::backend)) {
        if (needs_gl && !modes.is_in_gl(backend)) unfit.insert(backend);
    }
    if (!any_left() && needs_gl)
        unavailable("{}", only_under_gl(*first_shader(recipe.effects.steps)));
    if (!any_left())
        bad_usage("a native hook needs an OpenCL or CUDA queue, and {} has none",
                  settings.mode.name());
    std::vector<Error> refusals;
    for (;;) {
        const bool favoured = needs.favourite && matches(settings.mode, *needs.favourite) &&
                              !unfit.contains(needs.favourite->backend);
        try {
            recipe.selection =
                modes.select(favoured ? *needs.favourite : settings.mode, settings.device, unfit);
        } catch (const Error&) {
            if (refusals.empty()) throw;
            throw Error(refusals[0]);
        }
        const std::string backend = recipe.selection.choice.mode().backend;
        for (const Error& refusal : refusals)
            recipe.selection.passed_over.push_back(
                fmt::format("using {}, because of this: {}", backend, refusal.what()));
        try {
            return start_builds(recipe, library, compiler);
        } catch (const Unsupported& refusal) {
            refusals.emplace_back(refusal.kind(), refusal.what());
            unfit.insert(backend);
            if (!any_left()) throw;
        }
    }
}

}  // namespace

LinkShape link_shape(const Settings& settings, const Choice& choice, const Job& effects,
                     const Jobs& feeds, Size size) {
    const bool in_place = effects.plan().in_place;
    LinkShape shape{.choice = choice, .slots = settings.in_flight, .z_buffer = settings.z_buffer};
    const auto add = [&](const interop::Share& share) {
        shape.shares.push_back(share);
        return shape.shares.size() - 1;
    };
    if (settings.from_memory) {
        add({.to_gl = true, .format = settings.out_format, .size = effects.result_size(size)});
        shape.first_input = shape.first_feed = 1;
        shape.z_buffer = false;
        return shape;
    }
    add({.to_device = true, .to_gl = in_place, .format = settings.format, .size = size});
    if (!in_place)
        shape.result =
            add({.to_gl = true, .format = settings.out_format, .size = effects.result_size(size)});
    shape.first_input = shape.shares.size();
    const std::map<std::string, InputLayer> inputs = inputs_of(settings);
    for (const plan::Resource& resource : effects.plan().inputs()) {
        const InputLayer& input = inputs.at(resource.name);
        const bool drawn = settings.inputs.contains(resource.name) || settings.has_depth;
        add({.to_device = true,
             .format = input.format,
             .size = input.size.empty() ? size : input.size});
        shape.inputs.push_back({resource.name,
                                input.colour && !effect::is_surface_layer(resource.name), !drawn,
                                drawn ? attachment_of(resource.name, inputs) : -1});
    }
    shape.first_feed = shape.shares.size();
    for (const auto& feed : feeds) {
        if (feed->plan().uses(Role::vertices)) {
            add({.to_gl = true, .buffer_bytes = feed->size().area() * 9 * sizeof(float)});
        } else {
            add({.to_gl = true, .format = Format::rgba16f, .size = feed->size()});
        }
    }
    return shape;
}

std::shared_ptr<Job> job_for(const Order& order, Size size) {
    auto job =
        std::make_shared<Job>(order.compilation.get(), order.steps, order.layers, order.mesh);
    if (!size.empty()) job->resize(size);
    return job;
}

std::shared_ptr<Job> job_after(const std::shared_ptr<Job>& old, const Order& order, Size size,
                               const Resampler& resampler) {
    if (old && old->is(*order.compilation.get(), order.layers, order.mesh.get()) &&
        old->size() == size && old->keeps_sizes(order.steps))
        return old;
    std::shared_ptr<Job> job = job_for(order, size);
    if (old && !size.empty()) job->inherit(*old, resampler);
    return job;
}

double Recipe::progress() const {
    const auto done = std::ranges::count_if(feeds, is_ready, &Order::compilation) +
                      (is_ready(effects.compilation) ? 1 : 0);
    return static_cast<double>(done) / static_cast<double>(feeds.size() + 1);
}

plan::PixelRequest pixel_request(const Settings& settings, const Steps& steps,
                                 const plan::Target& target, bool images) {
    plan::PixelRequest request{.steps = steps,
                               .target = target,
                               .schedule = settings.schedule,
                               .format = settings.format,
                               .out_format = settings.out_format,
                               .images = images,
                               .top_row_first = settings.top_row_first && takes_memory(settings),
                               .inputs = inputs_of(settings),
                               .overscan = settings.overscan};
    if (takes_memory(settings)) request.from_memory = settings.packing;
    if (!settings.use_gl) request.to_memory = settings.out_packing;
    for (const auto& [name, image] : settings.layers)
        request.pictures[name] = {.format = image->format,
                                  .data = settings.data_layers.contains(name)};
    for (const effect::Instance& step : steps)
        for (const auto& [name, image] : step.pictures) request.pictures[name] = {image->format};
    return request;
}

plan::PointRequest point_request(const Settings& settings, const Steps& steps,
                                 const plan::Target& target, const Mesh* mesh) {
    plan::PointRequest request{.steps = steps,
                               .target = target,
                               .fuse = settings.schedule.fuse,
                               .precision = settings.precision};
    if (mesh == nullptr) return request;
    for (const auto& [name, attribute] : mesh->attributes)
        request.attributes[name] = attribute.components;
    request.has_faces = !mesh->indices.empty();
    // In steps of two, so that similar meshes share their kernels.
    request.most_entries =
        std::max(request.most_entries, static_cast<int>(std::bit_ceil(2 * mesh->indices.size())));
    return request;
}

std::vector<std::string> unbound_layers(const Settings& settings, const Steps& steps) {
    std::set<std::string> bound;
    for (const effect::Instance& step : steps) {
        for (const effect::Binding& binding : step.effect->bindings) {
            if (binding.kind == effect::Binding::Kind::layer && !binding.writable &&
                binding.source != "src" && step.position >= 0)
                bound.insert(binding.source);
        }
    }
    std::vector<std::string> warnings;
    for (const effect::Instance& step : steps) {
        for (std::size_t i = 0; step.effect->shader && i < step.values.size(); ++i) {
            const effect::Binding& image = step.effect->bindings[i];
            const bool is_given =
                step.inputs.contains(image.source) || settings.layers.contains(image.source) ||
                settings.inputs.contains(image.source) || step.values[i] != image.initial;
            if (image.optional && !is_given)
                warnings.push_back(fmt::format("warning: {} gets an empty picture as '{}'; {}{}'",
                                               step.effect->name, image.name, advice::give_layer,
                                               image.name));
        }
    }
    for (const auto& [name, image] : settings.layers) {
        if (bound.contains(name)) continue;
        warnings.push_back(fmt::format("warning: no effect binds a picture named '{}'{}", name,
                                       suggestion(name, {bound.begin(), bound.end()})));
    }
    return warnings;
}

const effect::Effect* first_shader(const Steps& steps) {
    const auto found = std::ranges::find_if(
        steps, [](const effect::Instance& step) { return step.effect->shader != nullptr; });
    return found == steps.end() ? nullptr : found->effect.get();
}

Steps mesh_steps(const Steps& deformers, const Mesh& mesh, effect::Library& library) {
    Steps steps = deformers;
    std::erase_if(steps,
                  [](const effect::Instance& step) { return step.effect->points_on_gpu > 0; });
    if (writes(steps, "P") && !writes(steps, "N") && !mesh.indices.empty()) {
        steps.push_back(effect::instantiate(library.load("@normals")));
    }
    return steps;
}

Recipe make_recipe(const Settings& settings, effect::Library& library, Modes& modes,
                   Compiler& compiler, const Needs& needs) {
    check_settings(settings);
    compiler.folder = cache_folder_of(settings);
    library.use(settings);
    Recipe recipe{.settings = settings};
    // A mistake in a chain is reported before any driver is started.
    recipe.effects = {.steps = effect_steps(settings, library), .layers = settings.layers};
    for (const effect::Instance& step : recipe.effects.steps)
        recipe.effects.layers.insert(step.pictures.begin(), step.pictures.end());
    choose_mode(recipe, library, modes, compiler, needs);

    std::set<std::string> warnings;
    std::ranges::copy(unbound_layers(settings, recipe.effects.steps),
                      std::inserter(warnings, warnings.end()));
    for (const std::string& reason : recipe.selection.passed_over)
        warnings.insert("warning: " + reason);
    if (!settings.has_camera && reads_camera(recipe.effects.steps))
        warnings.insert(fmt::format("there is no camera, so a still one of {} degrees is assumed",
                                    assumed_degrees));
    const auto gather = [&](const Order& order) {
        for (const effect::Instance& step : order.steps)
            warnings.insert(step.effect->warnings.begin(), step.effect->warnings.end());
    };
    gather(recipe.effects);
    std::ranges::for_each(recipe.feeds, gather);
    recipe.warnings.assign(warnings.begin(), warnings.end());
    return recipe;
}

}  // namespace baton::runtime
