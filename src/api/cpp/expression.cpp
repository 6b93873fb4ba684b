// Lowers expression trees to steps for the planner. Each run of arithmetic becomes a generated
// effect.
#include "baton/expression.hpp"

#include <algorithm>

#include "compiler/effect/resolve.hpp"
#include "core/error.hpp"
#include "core/format.hpp"
#include "core/limits.hpp"
#include "device/backends.hpp"
#include "runtime/exec/job.hpp"
#include "runtime/exec/modes.hpp"

namespace baton {

struct Workspace::State {
    runtime::Compiler compiler;
    runtime::DevicePtr device;
    Schedule schedule;
    effect::Library library;
    std::map<std::string, std::string> formula_names;
    std::list<std::unique_ptr<runtime::Job>> jobs;  ///< The most recently used first.
    int last_launches = 0;
};

struct Array::Storage {
    std::shared_ptr<Workspace::State> workspace;
    Size size;
    Format format;
    std::unique_ptr<compute::Buffer> buffer;
    std::unique_ptr<compute::Buffer> spare{};  ///< Takes a result that reads the array itself.

    [[nodiscard]] std::size_t bytes() const { return size.area() * bytes_per_pixel(format); }
};

struct Expression::Node {
    std::shared_ptr<Array::Storage> array{};
    std::optional<Pixel> scalar{};
    std::string code{};
    std::optional<Step> step{};
    std::map<std::string, std::shared_ptr<const Node>> operands{};
    int depth = 0;
};

namespace {

using Node = Expression::Node;

constexpr std::size_t remembered_formulas = 256;

class Lowering {
public:
    Lowering(effect::Library& library, std::map<std::string, std::string>& names, bool fuse)
        : library_(library), names_(names), fuse_(fuse) {}

    /// Adds the steps that compute the node, and returns the edge that holds it.
    effect::Edge layer(const Node& node, bool as_step = false) {
        if (const auto known = layers_.find(&node); known != layers_.end()) return known->second;
        if (node.array && !as_step) {
            const auto index = std::ranges::find(arrays, node.array) - arrays.begin();
            if (index == std::ssize(arrays)) arrays.push_back(node.array);
            return effect::Edge::supplied(fmt::format("array{}", index));
        }
        effect::Instance step = node.step ? effect_step(node) : formula_step(node);
        step.identity = std::to_string(graph.nodes.size());
        return layers_[&node] = graph.append(std::move(step));
    }

    effect::EffectGraph graph;
    std::vector<std::shared_ptr<Array::Storage>> arrays;

private:
    struct Formula {
        std::string bindings;
        std::string statements;
        std::map<const Node*, std::string> variables;
        std::map<std::string, effect::Edge> inputs;
        std::vector<Pixel> scalars;
    };

    effect::Instance effect_step(const Node& node) {
        effect::Instance step =
            effect::resolve(library_, {node.step.value_or(Step{})}, effect::Library::Kind::effects)
                .at(0);
        for (const auto& [name, operand] : node.operands) step.inputs[name] = layer(*operand);
        return step;
    }

    std::string variable(const Node& node, Formula& formula, bool root) {
        if (const auto known = formula.variables.find(&node); known != formula.variables.end())
            return known->second;
        std::string code = node.code;
        if (node.scalar) {
            code = fmt::format("@s{}", formula.scalars.size());
            formula.bindings += fmt::format("#bind parm {} float4\n", code.substr(1));
            formula.scalars.push_back(*node.scalar);
        } else if (node.array || node.step || (!fuse_ && !root)) {
            code = fmt::format("@in{}", formula.inputs.size());
            formula.bindings += fmt::format("#bind layer {}\n", code.substr(1));
            formula.inputs[code.substr(1)] = layer(node);
        } else {
            for (const auto& [mark, operand] : node.operands) {
                const std::string name = variable(*operand, formula, false);
                for (auto at = code.find(mark); at != std::string::npos; at = code.find(mark))
                    code.replace(at, mark.size(), name);
            }
        }
        const std::string name = fmt::format("t{}", formula.variables.size());
        formula.statements += fmt::format("const float4 {} = {};\n", name, code);
        return formula.variables[&node] = name;
    }

    effect::Instance formula_step(const Node& node) {
        Formula formula;
        const std::string result = variable(node, formula, true);
        const std::string text =
            fmt::format("{}#bind layer !&dst\n@KERNEL {{\n{}@dst.set({});\n}}\n", formula.bindings,
                        formula.statements, result);
        if (!names_.contains(text)) {
            const std::string name = fmt::format("expression{}", names_.size());
            library_.define(name, text);
            names_[text] = name;
        }
        effect::Instance step = effect::instantiate(library_.load(names_[text]));
        step.inputs = formula.inputs;
        for (std::size_t i = 0; i < formula.scalars.size(); ++i) {
            step.values[step.effect->find(fmt::format("s{}", i))].assign(formula.scalars[i].begin(),
                                                                         formula.scalars[i].end());
        }
        return step;
    }

    effect::Library& library_;
    std::map<std::string, std::string>& names_;
    bool fuse_;
    std::map<const Node*, effect::Edge> layers_;
};

std::shared_ptr<const Node> shared(Node node) {
    for (const auto& [name, operand] : node.operands)
        node.depth = std::max(node.depth, operand->depth + 1);
    if (node.depth > limits::nesting)
        bad_usage("an expression is at most {} operations deep; assign part of it",
                  limits::nesting);
    return std::make_shared<const Node>(std::move(node));
}

}  // namespace

Workspace::Workspace(const Settings& settings) : state_(std::make_shared<State>()) {
    state_->compiler.folder = runtime::cache_folder_of(settings);
    state_->schedule = settings.schedule;
    state_->device = runtime::Modes(backends::all(), std::nullopt, state_->compiler)
                         .select({settings.mode.backend}, settings.device)
                         .choice.device;
}

void Workspace::finish() const {
    state_->device->finish();
}
int Workspace::builds() const {
    return state_->compiler.builds;
}
int Workspace::last_launches() const {
    return state_->last_launches;
}

Array::Array(const Workspace& workspace, const Image& image) {
    check_size(image.size.width, image.size.height, "an array");
    if (image.format != ImageDescription(image.format.storage, {}, image.format.alpha))
        bad_usage(
            "an array takes only a plain format, with no colour space, packing or row order of its "
            "own");
    if (image.pixels.size() != image.size.area() * bytes_per_pixel(image.format)) {
        bad_usage("the image does not hold the pixels that its size and format need");
    }
    compute::Device& device = *workspace.state_->device;
    storage_ = std::make_shared<Storage>(
        Storage{workspace.state_, image.size, image.format, device.allocate(image.pixels.size())});
    device.upload(storage_->buffer->memory(), image.pixels.data(), image.pixels.size());
    device.finish();
}

Array::Array(const Workspace& workspace, Size size, Format format)
    : Array(workspace,
            (check_size(size.width, size.height, "an array"), Image::zeroed(size, format))) {}

Array::~Array() = default;

Array& Array::operator=(const Array& other) {
    if (this != &other) *this = Expression(other);
    return *this;
}

Array& Array::operator=(const Expression& expression) {
    Workspace::State& state = *storage_->workspace;
    // Formulas that are still in use come back from the caches of programs.
    if (state.formula_names.size() >= remembered_formulas) {
        for (const auto& [text, name] : std::exchange(state.formula_names, {}))
            state.library.forget(name);
    }
    Lowering lowering(state.library, state.formula_names, state.schedule.fuse);
    lowering.layer(*expression.node_, true);

    plan::PixelRequest request{.graph = lowering.graph,
                               .target = runtime::target_of(state.device->info()),
                               .schedule = state.schedule,
                               .format = std::nullopt,
                               .out_format = storage_->format};
    runtime::Ports ports;
    for (const auto& array : lowering.arrays) {
        if (array->workspace != storage_->workspace || array->size != storage_->size) {
            bad_usage(
                "the arrays of an expression must have the same size and workspace as the one it "
                "is assigned to");
        }
        const std::string name = fmt::format("array{}", ports.pictures.size());
        request.pictures[name] = {array->format, true};
        ports.pictures[name] = array->buffer->memory();
    }
    const auto compiled = state.compiler.compile(state.device, request).get();
    const auto known = std::ranges::find_if(state.jobs, [&](const auto& job) {
        return job->is(*compiled, {}, nullptr) && job->keeps_sizes(lowering.graph.nodes);
    });
    if (known == state.jobs.end()) {
        state.jobs.push_front(
            std::make_unique<runtime::Job>(compiled, lowering.graph.nodes, LayerImages{}, nullptr));
        if (state.jobs.size() > 16) state.jobs.pop_back();
    } else {
        state.jobs.splice(state.jobs.begin(), state.jobs, known);
    }
    runtime::Job& job = *state.jobs.front();
    job.set_values(lowering.graph.nodes);
    if (const Size size = job.result_size(storage_->size); size != storage_->size)
        bad_usage("this gives {}x{} pixels, and the arrays of an expression have one size",
                  size.width, size.height);
    job.resize(storage_->size);
    job.memory().restart();

    const bool reads_itself = std::ranges::count(lowering.arrays, storage_) > 0;
    if (reads_itself && !storage_->spare)
        storage_->spare = state.device->allocate(storage_->bytes());
    ports.result = (reads_itself ? storage_->spare : storage_->buffer)->memory();
    job.run(ports, {}, nullptr);
    job.check_loops(true);
    if (reads_itself) std::swap(storage_->buffer, storage_->spare);
    state.last_launches = static_cast<int>(job.plan().launches.size());
    return *this;
}

Image Array::read() const {
    Image image = Image::zeroed(storage_->size, storage_->format);
    storage_->workspace->device->download(image.pixels.data(), storage_->buffer->memory(),
                                          image.pixels.size());
    storage_->workspace->device->finish();
    return image;
}

Expression::Expression(const Array& array) : node_(shared({.array = array.storage_})) {}
Expression::Expression(float scalar) : Expression(scalar, scalar, scalar, scalar) {}
Expression::Expression(float red, float green, float blue, float alpha)
    : node_(shared({.scalar = Pixel{red, green, blue, alpha}})) {}

Expression Expression::formula(std::string code, const std::vector<Expression>& operands) {
    if (code.empty() || operands.size() > 10)
        bad_usage("a formula needs code, and has at most the operands $0 to $9");
    Node node{.code = std::move(code)};
    for (const Expression& operand : operands)
        node.operands.emplace(fmt::format("${}", node.operands.size()), operand.node_);
    return Expression(shared(std::move(node)));
}

Expression Expression::effect(const std::string& step, const Expression& source,
                              const std::map<std::string, Expression>& layers) {
    const Chain chain = parse_chain({step});
    if (chain.empty()) return source;
    Node node{.step = chain[0], .operands = {{"src", source.node_}}};
    for (const auto& [name, layer] : layers) node.operands[name] = layer.node_;
    return Expression(shared(std::move(node)));
}

}  // namespace baton
