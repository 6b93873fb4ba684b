// Checks a file's scope, and its functions and blocks as wholes.
#include <algorithm>

#include "compiler/lang/checker.hpp"
#include "core/error.hpp"
#include "core/limits.hpp"

namespace baton::lang {

using Kind = Syntax::Kind;

Checker::Checker(const SyntaxTree& file, const Setting& setting) : file_(file), setting_(setting) {
    for (const auto& [name, type] : setting.types)
        globals_[name] = {Symbol::Kind::type, {.type = type}};
    for (const Syntax& item : file.items()) {
        errors_.attempt([&] {
            if (item.is(Kind::declaration)) declaration(item);
            if (!item.is(Kind::function)) return;
            const Syntax& head = item.parts[0];
            // The name is taken even if its types are wrong, so that its calls say nothing more.
            globals_.try_emplace(item.text());
            declare_function(head.parts[1], specifiers(head.parts[0]), &item.parts[1]);
        });
    }
}

Checker::~Checker() {
    // A struct that points to its own kind would own itself.
    for (const std::shared_ptr<Record>& each : records_) {
        for (Record::Member& member : each->members) member.type = member.type.plain();
    }
}

Checker::Deeper::Deeper(Checker& checker, const Location& at) : checker_(checker) {
    if (checker.depth_ >= limits::syntax_depth + 100)
        error_at(at, "calls are nested too deeply here");
    // Functions that take layers are checked many times over.
    if (++checker.work_ > limits::inlined_nodes) error_at(at, "too much code");
    ++checker.depth_;
}

const Checker::Symbol* Checker::find(std::string_view name) const {
    for (auto scope = frame_.scopes.rbegin(); scope != frame_.scopes.rend(); ++scope) {
        if (const auto found = scope->find(name); found != scope->end()) return &found->second;
    }
    const auto found = globals_.find(name);
    return found == globals_.end() ? nullptr : &found->second;
}

void Checker::bind(const Token& name, Symbol symbol) {
    Symbol& known = (frame_.scopes.empty() ? globals_ : frame_.scopes.back())[name.text];
    const bool repeats_type = known.kind == Symbol::Kind::type && symbol.kind == known.kind &&
                              known.operand.type == symbol.operand.type;
    if (known.kind != Symbol::Kind::broken && !repeats_type)
        error_at(name.at, "'{}' is declared twice; choose another name", name.text);
    known = std::move(symbol);
}

std::vector<std::string> Checker::names_of(Symbol::Kind kind) const {
    std::vector<std::string> names;
    const auto add = [&](const Scope& scope) {
        for (const auto& [name, symbol] : scope) {
            if (symbol.kind == kind) names.push_back(name);
        }
    };
    std::ranges::for_each(frame_.scopes, add);
    add(globals_);
    return names;
}

void Checker::declare_function(const Syntax& declarator, const Specified& specified,
                               const Syntax* body) {
    Callable declared{.name = declarator.token, .result = derive(specified, declarator, 1).type};
    for (const Syntax& each : declarator.parts.back().parts) {
        Parameter& parameter = declared.parameters.emplace_back(Parameter{each.parts[1].token});
        parameter.is_layer =
            each.parts[0].parts.back().token->is("layer") && find("layer") == nullptr;
        if (parameter.is_layer) continue;
        const Specified found = derive(specifiers(each.parts[0]), each.parts[1]);
        if (found.type.is_void()) error_at(each.at(), "a parameter cannot be void");
        parameter.type =
            found.type.is_array() ? pointer_to(*found.type.element, found.read_only) : found.type;
        parameter.read_only = found.read_only && !found.type.is_array();
    }
    Symbol& symbol = globals_[declarator.text()];
    if (symbol.kind == Symbol::Kind::broken) {
        symbol = {.kind = Symbol::Kind::function, .callable = &callables_.emplace_back(declared)};
    }
    if (symbol.kind != Symbol::Kind::function)
        error_at(declarator.at(), "'{}' is declared twice; choose another name", declarator.text());
    Callable& known = *symbol.callable;
    if (known.body != nullptr && body != nullptr)
        error_at(declarator.at(), "'{}' is defined twice; there is no overloading",
                 declarator.text());
    if (known.result != declared.result ||
        !std::ranges::equal(known.parameters, declared.parameters, {}, &Parameter::type,
                            &Parameter::type)) {
        error_at(declarator.at(), "'{}' has other types on line {}; there is no overloading",
                 declarator.text(), known.name->at.line);
    }
    if (body == nullptr) return;
    known.parameters = declared.parameters;
    known.body = body;
}

Checker::Instance Checker::check_body(const Callable& callable,
                                      const std::vector<LayerRef>& layers) {
    std::vector<VariablePtr> variables;
    auto layer = layers.begin();
    for (const Parameter& parameter : callable.parameters) {
        Symbol symbol{.kind = Symbol::Kind::layer};
        const std::string name = parameter.name != nullptr ? parameter.name->text : "unused";
        if (parameter.is_layer) symbol.layer = *layer++;
        if (!parameter.is_layer || !is_constant(symbol.layer.level)) {
            const Type type = parameter.is_layer ? ints() : parameter.type;
            const Expr variable = use(variables.emplace_back(make_variable(name, type.plain())));
            symbol.layer.level = variable;
            symbol.operand = {variable, type, true,
                              parameter.read_only ? fmt::format("'{}' is const", name) : ""};
        }
        if (!parameter.is_layer) symbol.kind = Symbol::Kind::value;
        if (parameter.name != nullptr) bind(*parameter.name, std::move(symbol));
    }
    Block body = out_.nested([&] {
        statements(*callable.body);
        if (callable.result.is_void()) return;
        if (can_fall_through(*callable.body)) {
            error_at(callable.name->at, "'{}' can end without returning {}", callable.name->text,
                     a(callable.result));
        }
        if (out_.block.empty() || out_.block.back().kind != Stmt::Kind::finish)
            out_.finish(zero(callable.result.plain()));
    });
    // A body with errors may use what it failed to declare.
    if (errors_.any()) throw AlreadyReported();
    const FunctionPtr function = make_function(callable.name->text, callable.result.plain(),
                                               std::move(variables), std::move(body));
    if (function->weight > limits::inlined_nodes || function->depth > limits::tree_depth) {
        error_at(callable.name->at, "'{}' is too {} once its calls are written out; use a loop",
                 function->name, function->depth > limits::tree_depth ? "deep" : "large");
    }
    frame_.instance.function = function;
    return std::move(frame_.instance);
}

const Checker::Instance& Checker::instantiate(Callable& callable,
                                              const std::vector<LayerRef>& layers,
                                              const Location& at) {
    const std::string& name = callable.name->text;
    if (callable.body == nullptr) error_at(at, "'{}' is declared, but never defined", name);
    if (callable.in_progress)
        error_at(at, "this call of '{}' is recursive, which a kernel cannot be; use a loop", name);
    std::vector<int> key;
    for (const LayerRef& layer : layers) {
        key.push_back(layer.outside->binding);
        key.push_back(is_constant(layer.level) ? static_cast<int>(number_in(layer.level)) : -1);
    }
    if (const auto known = callable.instances.find({key, std::nullopt});
        known != callable.instances.end())
        return known->second;
    if (const auto known = callable.instances.find({key, level_});
        known != callable.instances.end())
        return known->second;

    Frame outer = std::exchange(frame_, {.scopes = {{}}, .result = callable.result});
    const Location outer_at = out_.at;
    callable.in_progress = true;
    Instance instance;
    errors_.attempt([&] { instance = check_body(callable, layers); });
    callable.in_progress = false;
    out_.at = outer_at;
    const std::optional<int> level = instance.uses_level ? level_ : std::nullopt;
    frame_ = std::move(outer);
    return callable.instances[{key, level}] = std::move(instance);
}

/// As in a binding's `size=`, a name needs no '@' here.
Syntax Checker::with_references(Syntax syntax) const {
    if (syntax.is(Kind::name) &&
        std::ranges::count(setting_.outside, syntax.text(), &Outside::name) > 0)
        return {Kind::reference, syntax.token, {syntax}};
    if (syntax.is(Kind::reference)) return syntax;
    for (Syntax& part : syntax.parts) {
        const bool is_function =
            syntax.is(Kind::call) && &part == syntax.parts.data() && part.is(Kind::name);
        if (!is_function) part = with_references(std::move(part));
    }
    return syntax;
}

Expr Checker::repeat_count(const Syntax& syntax) {
    Operand count;
    Block steps;
    Frame outer = std::exchange(frame_, {.scopes = {{}}});
    const bool checked = errors_.attempt(
        [&] { steps = out_.nested([&] { count = value(with_references(syntax)); }); });
    frame_ = std::move(outer);
    if (!checked) throw AlreadyReported();
    if (!count.type.is_scalar())
        error_at(syntax.start(), "'repeat' takes one number, not {}", a(count.type));
    if (!steps.empty()) error_at(syntax.start(), "this is too involved for a count of repeats");
    return count.expr;
}

void Checker::add_blocks(const Syntax& kernel, std::vector<CheckedBlock>& blocks) {
    const bool writeback = kernel.text() == "WRITEBACK";
    if (writeback && blocks.empty() && !errors_.any())
        error_at(kernel.at(), "@KERNEL must come first");
    const std::string name = writeback                           ? "writeback"
                             : kernel.parts[0].is(Kind::nothing) ? ""
                                                                 : kernel.parts[0].text();
    std::vector<std::optional<int>> levels{std::nullopt};
    if (const Syntax& range = kernel.parts[2]; range.is(Kind::list)) {
        const std::int64_t first = whole_constant(range.parts[0], "a level");
        const std::int64_t last = whole_constant(range.parts[1], "a level");
        if (std::min(first, last) < 0 || std::max(first, last) >= limits::levels)
            error_at(range.parts[0].start(), "a level is from 0 to {}", limits::levels - 1);
        levels = {first};
        while (levels.back() != last) levels.emplace_back(*levels.back() + (first < last ? 1 : -1));
    }
    Location at = kernel.at();
    at.column = std::max(at.column - 1, 1);
    for (const std::optional<int>& level : levels) {
        level_ = level;
        const Token token{.text = name.empty() ? "kernel" : name, .at = at};
        Callable block{.name = &token, .body = &kernel.parts[1]};
        Instance instance = instantiate(block, {}, at);
        blocks.push_back(
            {name, writeback, at, level, instance.function, std::move(instance.accesses)});
        if (!kernel.parts[3].is(Kind::nothing))
            blocks.back().repeats = repeat_count(kernel.parts[3]);
    }
    level_.reset();
}

std::vector<CheckedBlock> Checker::blocks() {
    std::vector<CheckedBlock> found;
    for (const Syntax& item : file_.items()) {
        if (item.is(Kind::kernel)) errors_.attempt([&] { add_blocks(item, found); });
    }
    // What nothing calls is checked too, if there is a layer of colours to try it on.
    const auto layer = std::ranges::find_if(setting_.outside, [](const Outside& each) {
        return !each.levels.empty() && each.members[0].type == floats(4);
    });
    for (Callable& callable : callables_) {
        const auto count = std::ranges::count(callable.parameters, true, &Parameter::is_layer);
        if (callable.body == nullptr || !callable.instances.empty()) continue;
        if (count > 0 && layer == setting_.outside.end()) continue;
        std::vector<LayerRef> layers;
        while (std::ssize(layers) < count) layers.push_back({&*layer, integer(0)});
        instantiate(callable, layers, callable.name->at);
    }
    errors_.raise();
    for (CheckedBlock& block : found) block.puns = puns_;
    return found;
}

FunctionPtr Checker::function_named(const std::string& name) {
    const Symbol* symbol = find(name);
    FunctionPtr function;
    if (symbol != nullptr && symbol->kind == Symbol::Kind::function)
        function = instantiate(*symbol->callable, {}, {}).function;
    errors_.raise();
    return function;
}

void Checker::add_scalars(const Syntax& syntax, Exprs& scalars) {
    if (syntax.is(Kind::list)) {
        for (const Syntax& item : syntax.parts) add_scalars(item, scalars);
        return;
    }
    callables_allowed_ = false;
    Operand operand;
    Block steps;
    if (!errors_.attempt([&] { steps = out_.nested([&] { operand = value(syntax); }); }))
        errors_.raise();
    if (!operand.type.is_numeric())
        error_at(syntax.start(), "expected a number, not {}", a(operand.type));
    if (!steps.empty()) error_at(syntax.start(), "this is too involved for an option");
    for (int lane = 0; lane < operand.type.count; ++lane)
        scalars.push_back(part(operand.expr, lane));
}

std::vector<CheckedBlock> check_blocks(const SyntaxTree& file, const Setting& setting) {
    return Checker(file, setting).blocks();
}

FunctionPtr check_function(const SyntaxTree& file, const Setting& setting,
                           const std::string& name) {
    const auto defines = [&](const Syntax& item) {
        return item.is(Kind::function) && item.text() == name;
    };
    return std::ranges::any_of(file.items(), defines) ? Checker(file, setting).function_named(name)
                                                      : nullptr;
}

OptionChecker::OptionChecker(const SyntaxTree& file, Setting setting)
    : setting_(std::move(setting)), checker_(std::make_unique<Checker>(file, setting_)) {
    setting_.option = true;
}
OptionChecker::~OptionChecker() = default;

Exprs OptionChecker::scalars_of(const Tokens& tokens) {
    Exprs scalars;
    checker_->add_scalars(parse_expression(tokens), scalars);
    return scalars;
}

}  // namespace baton::lang
