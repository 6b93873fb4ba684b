// Tells the checker what an effect's `@` names are, and works out what each block does with them.
#include <algorithm>
#include <limits>

#include "compiler/effect/extents.hpp"
#include "compiler/effect/houdini.hpp"
#include "compiler/lang/diagnostics.hpp"
#include "compiler/passes/pointers.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

using Kind = Binding::Kind;
using lang::floats;
using lang::ints;
using lang::Outside;
using Types = std::vector<lang::Type>;

std::vector<Outside::Member> members_of(const Binding& binding, int precision) {
    const lang::Type type = binding.type.in_code(precision);
    const std::string read_only =
        binding.writable
            ? ""
            : fmt::format("'@{0}' is read-only; bind it as '&{0}' to write it", binding.name);
    const Outside::Member bound{"bound", ints()};
    const Outside::Member set{"set", {}, Types{type}, {}, read_only};
    switch (binding.kind) {
        case Kind::layer:
            if (binding.scattered) return {{"", type}, {"scatter", {}, Types{ints(2), type}}};
            return {{"", type},
                    set,
                    {"bufferIndex", type, Types{ints(2)}},
                    {"bufferSample", type, Types{floats(2)}},
                    {"imageSample", type, Types{floats(2)}},
                    {"textureSample", type, Types{floats(2)}},
                    {"xres", ints()},
                    {"yres", ints()},
                    {"res", ints(2)},
                    bound,
                    {"coverage", ints()},
                    {"levels", ints(), {}, std::max(static_cast<int>(binding.levels.size()), 1)}};
        case Kind::point:
            if (binding.type.array) {
                return {{"entries", ints()},
                        {"comp", ints(), Types{ints()}},
                        {"entriesAt", ints(), Types{ints()}},
                        {"compAt", ints(), Types{ints(), ints()}},
                        {"len", ints()},
                        bound};
            }
            return {
                {"", type},
                set,
                {"getAt", type, Types{ints()}},
                {"setAt", {}, Types{ints(), type}, {}, read_only},
                {"numberAt", type.lane(), Types{ints()}},
                {"setNumberAt", {}, Types{ints(), type.lane()}, {}, read_only},
                {"addAt",
                 {},
                 Types{ints(), ints()},
                 {},
                 binding.type.is_integer() ? read_only : "only integers can be added to at once"},
                {"len", ints()},
                bound};
        case Kind::bins:
            return {{"add", {}, Types{ints(), lang::uints()}},
                    {"getAt", lang::uints(), Types{ints()}},
                    {"len", ints(), {}, binding.bins}};
        case Kind::buffer:
            return {{"getAt", type, Types{ints()}}, {"len", ints()}};
        case Kind::ramp:
            return {{"", type, Types{floats()}}, bound};
        case Kind::lut:
            return {{"", floats(3), Types{floats(3)}}, bound};
        case Kind::parm:
            break;
    }
    std::vector<Outside::Member> members{{"", type}};
    for (int i = 0; i < std::ssize(binding.choices); ++i)
        members.push_back({binding.choices[i], ints(), {}, i});
    members.push_back(bound);
    return members;
}

bool mentions(const lang::Tokens& code, std::string_view stem) {
    return std::ranges::any_of(code, [&](const lang::Token& token) {
        return token.text.starts_with(stem) && lang::built_in_type(token.text, 32);
    });
}

void record_use(const Binding& binding, const lang::Access& access, Use& use, bool& written) {
    const std::string& member = access.member;
    if (binding.kind == Kind::parm || binding.kind == Kind::buffer ||
        is_one_of(member, "xres yres res len bound coverage"))
        return;
    if (is_one_of(member, "set setAt add scatter setNumberAt addAt")) {
        (member == "set" ? use.writes_own : use.writes_others) = written = true;
        return;
    }
    (member.empty() ? use.reads_own : use.reads_others) = true;
    if (binding.readable || written) return;
    if (binding.finest >= 0) {
        error_at(access.at, "level {} of '@{}' is read before a pass has written it", binding.level,
                 binding.name.substr(0, binding.name.find('.')));
    }
    error_at(access.at, "'@{}' is read before it is written; drop the '!' from its binding",
             binding.name);
}

}  // namespace

lang::Setting setting_for(const Effect& effect, const lang::Tokens& code, int precision) {
    const bool binds_reals = std::ranges::any_of(effect.bindings, [](const Binding& each) {
        return each.type.scalar == Type::Scalar::real;
    });
    lang::Setting setting{
        .precision = precision,
        .doubles = mentions(code, "double") ||
                   (precision == 64 && (binds_reals || mentions(code, "fpreal")))};
    const auto copy_first = [](const std::string& name) {
        return fmt::format("'@{}' is read-only; copy it to a variable first", name);
    };
    for (int index = 0; index < std::ssize(effect.bindings); ++index) {
        const Binding& binding = effect.bindings[index];
        if (binding.finest >= 0) continue;
        Outside outside{
            binding.name, members_of(binding, precision), index, binding.levels,
            binding.writable
                ? fmt::format("'@{0}' cannot be assigned; write @{0}.set(value)", binding.name)
                : copy_first(binding.name)};
        if (binding.kind == Kind::layer && outside.levels.empty()) outside.levels = {index};
        setting.outside.push_back(std::move(outside));
    }
    const auto add = [&](std::string_view names, const lang::Type& type,
                         std::string_view members = "") {
        for (const std::string_view name : words(names)) {
            if (effect.find(name) >= 0) continue;
            Outside& outside =
                setting.outside.emplace_back(Outside{std::string(name), {{"", type}}});
            outside.assigned = copy_first(outside.name);
            for (const std::string_view member : words(members))
                outside.members.push_back({std::string(member), type});
        }
    };
    add("Time TimeInc", precision == 64 && setting.doubles ? numeric(lang::Scalar::f64) : floats());
    add(effect.is_deformer ? "Frame Iteration elemnum" : "Frame Iteration ix iy xres yres", ints());
    if (effect.is_deformer) return setting;
    add("Coverage Repeat Repeats", ints());
    add("ixy res", ints(2));
    add("P", floats(2), "image texture pixel");
    return setting;
}

std::shared_ptr<const Code> code_of(const Effect& effect, const std::set<int>& absent,
                                    int precision) {
    if (effect.is_shader || (absent.empty() && precision == 32 && effect.code)) return effect.code;
    std::set<std::string> defined = effect.defines;
    for (int i = 0; i < std::ssize(effect.bindings); ++i) {
        if (!absent.contains(i) && effect.bindings[i].finest < 0)
            defined.insert("HAS_" + effect.bindings[i].name);
    }
    const lang::Includer remembered = [&](const std::string& name, const Source& from) {
        const auto found = effect.includes.find({from.path, name});
        return found == effect.includes.end() ? nullptr : found->second;
    };
    const lang::SyntaxTree syntax(
        from_houdini(effect, preprocess(effect.source, remembered, defined).code));
    const std::vector<lang::CheckedBlock> checked =
        check_blocks(syntax, setting_for(effect, syntax.tokens(), precision));
    if (checked.empty() && effect.calls.empty())
        error_at({effect.source, 1, 1}, "there is no @KERNEL {{ ... }} section");

    Code code;
    std::map<int, bool> written;
    lang::Diagnostics errors;
    auto call = effect.calls.begin();
    // Native code may read any layer that holds something, and write any that is writable. But it
    // only reads cached layers if it writes others.
    const auto add_calls_before = [&](int line) {
        for (; call != effect.calls.end() && call->at.line < line; ++call) {
            const bool fills_cache = std::ranges::all_of(call->uses, [&](const auto& use) {
                return effect.bindings[use.first].cached || !effect.bindings[use.first].writable;
            });
            for (auto& [index, use] : code.emplace_back(*call).uses) {
                const Binding& layer = effect.bindings[index];
                const bool writes = layer.writable && layer.cached == fills_cache;
                use = {.reads_others = layer.readable || written[index] || !writes,
                       .writes_own = writes};
                written[index] |= layer.writable;
            }
        }
    };
    for (const lang::CheckedBlock& each : checked) {
        add_calls_before(each.at.line);
        Block& block = code.emplace_back(Block{each.name, each.writeback, each.at,
                                               passes::lower_pointers(each.function, each.puns)});
        if (each.level)
            block.name += fmt::format("{}{}", each.name.empty() ? "level_" : "_", *each.level);
        for (const lang::Access& access : each.accesses) {
            block.reads_iteration |= access.binding < 0 && access.member == "Iteration";
            if (access.binding < 0) continue;
            errors.attempt([&] {
                record_use(effect.bindings[access.binding], access, block.uses[access.binding],
                           written[access.binding]);
            });
        }
        if (each.repeats)
            errors.attempt([&] { block.repeats = checked_repeats(effect, block, each.repeats); });
    }
    add_calls_before(std::numeric_limits<int>::max());
    errors.raise();
    return std::make_shared<const Code>(std::move(code));
}

}  // namespace baton::effect
