#include "compiler/effect/houdini.hpp"

#include <algorithm>
#include <span>

#include "core/limits.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

using Kind = Binding::Kind;
using lang::Token;
using lang::Tokens;
using Span = std::span<const Token>;

bool has(Span code, std::size_t i, std::string_view spellings) {
    return i < code.size() && code[i].is_any(spellings);
}

/// The index after the bracket that closes the one at `open`.
std::size_t after(Span code, std::size_t open) {
    int depth = 0;
    for (std::size_t i = open; i < code.size(); ++i) {
        depth += code[i].is_any("( [ {") ? 1 : code[i].is_any(") ] }") ? -1 : 0;
        if (depth == 0) return i + 1;
    }
    error_at(code[open].at, "this '{}' is not closed", code[open].text);
}

/// The first of `ends` from `first` on that is in no bracket.
std::size_t end_of(Span code, std::size_t first, std::string_view ends) {
    while (first < code.size() && !code[first].is_any(ends))
        first = code[first].is_any("( [ {") ? after(code, first) : first + 1;
    return first;
}

std::vector<Span> arguments_at(Span code, std::size_t open) {
    std::vector<Span> arguments;
    const std::size_t close = after(code, open) - 1;
    for (std::size_t start = open + 1; start < close; start += arguments.back().size() + 1)
        arguments.push_back(code.subspan(start, end_of(code.first(close), start, ",") - start));
    return arguments;
}

/// The pair of layers through which a block scatters is named after both.
std::string scatter_name(const std::string& layer, const Location& block) {
    return fmt::format("{}_set_at_{}_{}", layer, block.line, block.column);
}

bool is_block(Span code, std::size_t i) {
    return code[i].is("@") && has(code, i + 1, "KERNEL WRITEBACK");
}

void refuse_left_out(const Token& token, bool is_called) {
    const std::string& name = token.text;
    if (token.is_any("asm __asm __asm__"))
        error_at(token.at, "inline assembly is left out, since no other back end could run it");
    if (!is_called) return;
    if (name.starts_with("work_group_") || name.starts_with("sub_group_") ||
        token.is_any("barrier mem_fence get_local_id get_local_size get_group_id get_num_groups"))
        error_at(token.at,
                 "work-group calls such as '{}' are left out; stages are fused and tiled for you, "
                 "so use @ixy, @elemnum, radius= or @WRITEBACK",
                 name);
}

class Rewriter {
public:
    Rewriter(const Effect& effect, const Tokens& code) : effect_(effect) {
        for (std::size_t i = 0; i < code.size();
             i = code[i].is("{") ? end_of(code, i + 1, "}") + 1 : i + 1) {
            if (has(code, i + 1, "(")) own_.insert(code[i].text);
        }
    }

    Tokens file(Span code) {
        for (std::size_t start = 0; start < code.size();) {
            std::size_t end = start + 1;
            if (is_block(code, start)) {
                while (end < code.size() && !code[end].is("{")) ++end;
                end = std::min(end_of(code, end + 1, "}") + 1, code.size());
                block_ = code[start].at;
            } else {
                while (end < code.size() && !is_block(code, end)) ++end;
            }
            rewrite(code.subspan(start, end - start));
            if (const std::optional<Location> block = std::exchange(block_, {}))
                merge_scattered(*block);
            start = end;
        }
        return std::move(out_);
    }

private:
    /// The pattern's `_0` and `_1` stand for the pieces, which are rewritten too.
    void emit(const Location& at, std::string_view pattern, const std::vector<Span>& pieces = {}) {
        if (++depth_ > limits::nesting || out_.size() > limits::effect_tokens)
            error_at(at, "this is nested too deeply");
        for (Token& token : lang::lex(pattern)) {
            token.at = at;
            if (token.text.size() == 2 && token.text[0] == '_') {
                rewrite(pieces.at(token.text[1] - '0'));
            } else {
                out_.push_back(std::move(token));
            }
        }
        --depth_;
    }

    void rewrite(Span code) {
        for (std::size_t i = 0; i < code.size();) {
            const std::size_t next =
                code[i].is("@") && i + 1 < code.size() ? reference(code, i) : name(code, i);
            if (next == i) out_.push_back(code[i]);
            i = std::max(next, i + 1);
        }
    }

    [[nodiscard]] const Binding* binding_at(Span code, std::size_t i) const {
        const int index =
            has(code, i, "@") && i + 1 < code.size() ? effect_.find(code[i + 1].text) : -1;
        return index < 0 ? nullptr : &effect_.bindings[index];
    }
    /// If the code starts with `@attribute.data`.
    [[nodiscard]] const Binding* data_in(Span code) const {
        const Binding* binding = binding_at(code, 0);
        return binding != nullptr && binding->kind == Kind::point && has(code, 2, ".") &&
                       has(code, 3, "data")
                   ? binding
                   : nullptr;
    }

    // Each of these gives the index after what it has replaced, or `i` for nothing.

    std::size_t name(Span code, std::size_t i) {
        const Token& token = code[i];
        const bool is_called =
            has(code, i + 1, "(") && !own_.contains(token.text) && (i == 0 || !code[i - 1].is("."));
        refuse_left_out(token, is_called);
        if (token.is_any("kernel __kernel") && has(code, i + 1, "void"))
            error_at(token.at,
                     "a kernel's own signature is left out; declare its arguments with #bind, and "
                     "put its body after @KERNEL");
        const bool is_vector_memory =
            token.text.starts_with("vload") || token.text.starts_with("vstore");
        if (!is_called ||
            (!is_vector_memory && !token.is_any("printf get_global_id get_global_size atomic_add "
                                                "atomic_sub atomic_inc atomic_dec")))
            return i;
        const std::vector<Span> in = arguments_at(code, i + 1);
        if (token.is("printf")) {
            emit(token.at, "(0)");
        } else if (token.text.starts_with("get_global_") && in.size() == 1) {
            const bool id = token.is("get_global_id");
            const auto points = std::ranges::find(effect_.bindings, Kind::point, &Binding::kind);
            emit(token.at,
                 !effect_.is_deformer ? fmt::format("houdini_pixel_{}(_0)", id ? "id" : "count")
                 : id                 ? "houdini_only_first(@elemnum, 0, _0)"
                      : fmt::format("houdini_only_first(@{}.len, 1, _0)", points->name),
                 in);
        } else if (!(is_vector_memory ? vector_memory(token, in) : atomic(token, in))) {
            return i;
        }
        return after(code, i + 1);
    }

    bool vector_memory(const Token& call, const std::vector<Span>& in) {
        const bool loads = call.text.starts_with("vload");
        const Binding* binding =
            in.size() == (loads ? 2U : 3U) && in.back().size() == 4 ? data_in(in.back()) : nullptr;
        if (binding == nullptr) return false;
        if (!call.text.ends_with(std::to_string(binding->type.components)))
            error_at(call.at, "'@{}' has {} components", binding->name, binding->type.components);
        emit(call.at, fmt::format("@{}.{}", binding->name, loads ? "getAt(_0)" : "setAt(_1, _0)"),
             in);
        return true;
    }

    bool atomic(const Token& call, const std::vector<Span>& in) {
        if (in.size() != (call.is_any("atomic_inc atomic_dec") ? 1U : 2U) || in[0].empty())
            return false;
        const Span place = in[0].subspan(in[0][0].is("&") ? 1 : 0);
        const Binding* binding = data_in(place);
        if (binding == nullptr || !binding->type.is_integer()) return false;
        const bool indexed = has(place, 4, "[");
        const Span position = indexed ? place.subspan(5, after(place, 4) - 6) : place.subspan(4);
        emit(call.at,
             fmt::format("@{}.addAt({}, {}({}))", binding->name, indexed ? "_0" : "0 _0",
                         call.is_any("atomic_sub atomic_dec") ? "-" : "",
                         in.size() == 1 ? "1" : "_1"),
             {position, in.back()});
        return true;
    }

    std::size_t reference(Span code, std::size_t i) {
        const Location& at = code[i].at;
        const std::string& name = code[i + 1].text;
        const std::string member =
            has(code, i + 2, ".") && i + 3 < code.size() ? code[i + 3].text : "";
        const Binding* binding = binding_at(code, i);
        if (binding == nullptr) {
            if (effect_.is_deformer) return i;
            if (name == "P" && is_one_of(member, "buffer world")) {
                emit(at, member == "buffer" ? "@P.pixel" : "((float3)(@P, 0.0f))");
                return i + 4;
            }
            if (!is_one_of(name, "dPdx dPdy dPdxy")) return i;
            const bool has_space = is_one_of(member, "image texture pixel buffer");
            emit(at, fmt::format("(houdini_step_{}() * (float2)({}, {}))",
                                 !has_space           ? "image"
                                 : member == "buffer" ? "pixel"
                                                      : member,
                                 name == "dPdy" ? 0 : 1, name == "dPdx" ? 0 : 1));
            return i + (has_space ? 4 : 2);
        }
        const bool holds_many = binding->kind == Kind::layer || binding->kind == Kind::point;
        if (holds_many && is_one_of(member, "tuplesize channels")) {
            emit(at, std::to_string(binding->type.components));
            return i + 4;
        }
        if (holds_many && member == "data") return data(*binding, code, i);
        if (binding->kind == Kind::point && has(code, i + 2, "(")) {
            emit(at, fmt::format("@{}.getAt", name));
            return i + 2;
        }
        if (binding->kind == Kind::ramp && member == "getAt") {
            emit(at, "@" + name);
            return i + 4;
        }
        const bool is_method =
            binding->kind == Kind::layer && !member.empty() && has(code, i + 4, "(");
        return is_method && method(*binding, member, at, arguments_at(code, i + 4))
                   ? after(code, i + 4)
                   : i;
    }

    std::size_t data(const Binding& binding, Span code, std::size_t i) {
        const Location& at = code[i].at;
        if (!has(code, i + 4, "["))
            error_at(at,
                     "'@{0}.data' is no pointer here; index it, as in @{0}.data[i], or give it to "
                     "vload, vstore or atomic_add",
                     binding.name);
        const std::size_t end = after(code, i + 4);
        const Span position = code.subspan(i + 5, end - i - 6);
        const bool assigns = has(code, end, lang::assignments);
        if (binding.kind == Kind::layer) {
            if (assigns)
                error_at(at, "a layer's data can only be read; use @{}.setIndex", binding.name);
            const int count = binding.type.components;
            emit(at,
                 fmt::format("@{0}.bufferIndex(houdini_pixel_of_number(@{0}, {1}, _0)){2}",
                             binding.name, count,
                             count > 1 ? fmt::format("[(_0) % {}]", count) : ""),
                 {position});
            return end;
        }
        if (!assigns) {
            emit(at, fmt::format("@{}.numberAt(_0)", binding.name), {position});
            return end;
        }
        const std::size_t last = end_of(code, end + 1, "; , )");
        const std::string operation = code[end].text.substr(0, code[end].text.size() - 1);
        emit(at,
             fmt::format("@{0}.setNumberAt(_0, {1}(_1))", binding.name,
                         operation.empty()
                             ? ""
                             : fmt::format("@{}.numberAt(_0) {} ", binding.name, operation)),
             {position, code.subspan(end + 1, last - end - 1)});
        return last;
    }

    bool method(const Binding& layer, const std::string& member, const Location& at,
                const std::vector<Span>& in) {
        if (member == "setIndex" && in.size() == 2) {
            if (!block_) error_at(at, "setIndex can stand only in a @KERNEL or @WRITEBACK pass");
            if (!layer.writable)
                error_at(at, "'@{0}' is read-only; bind it as '&{0}' to write it", layer.name);
            emit(at,
                 fmt::format("(@{0}.scatter(_0, _1), @{0}_hit.scatter(_0, 1.0f))",
                             scatter_name(layer.name, *block_)),
                 in);
            scattered_.insert(layer.name);
            return true;
        }
        if (in.size() != 1) return false;
        for (const std::string_view space : words("buffer image texture pixel world")) {
            if (!member.starts_with(space)) continue;
            const std::string_view rest = std::string_view(member).substr(space.size());
            // An integer names something, so it is never blended.
            if (space != "pixel" &&
                (rest == "Nearest" || (rest == "Sample" && layer.type.is_integer()))) {
                emit(at,
                     fmt::format("@{0}.bufferIndex(houdini_nearest_{1}(@{0}, _0))", layer.name,
                                 space),
                     in);
            } else if (member == "worldSample") {
                emit(at, fmt::format("@{}.imageSample(houdini_flat(_0))", layer.name), in);
            } else if (is_one_of(rest, "ToBuffer ToImage ToTexture ToPixel ToWorld")) {
                emit(at, fmt::format("houdini_layer_{}(@{}, _0)", member, layer.name), in);
            } else {
                return false;
            }
            return true;
        }
        return false;
    }

    void merge_scattered(const Location& block) {
        for (const std::string& layer : std::exchange(scattered_, {}))
            emit(block, fmt::format("@KERNEL placed_{0} {{ if (@{1}_hit > 0.0f) @{0}.set(@{1}); }}",
                                    layer, scatter_name(layer, block)));
    }

    const Effect& effect_;
    std::set<std::string> own_;  ///< The file's functions.
    Tokens out_;
    std::optional<Location> block_;
    std::set<std::string> scattered_;  ///< By the block in hand.
    int depth_ = 0;
};

}  // namespace

void prepare_for_houdini(Effect& effect, const Tokens& code) {
    Location block;
    for (std::size_t i = 0; i < code.size(); ++i) {
        if (is_block(code, i)) block = code[i].at;
        if (code[i].is("printf") && has(code, i + 1, "(")) {
            const std::string warning =
                diagnostic(code[i].at, "warning", "printf is ignored, since kernels cannot print");
            if (std::ranges::count(effect.warnings, warning) == 0)
                effect.warnings.push_back(warning);
        }
        if (!code[i].is("@") || !has(code, i + 2, ".") || !has(code, i + 3, "setIndex") ||
            !block.source)
            continue;
        const int index = effect.find(code[i + 1].text);
        const std::string name = scatter_name(code[i + 1].text, block);
        if (index < 0 || effect.bindings[index].kind != Kind::layer || effect.find(name) >= 0)
            continue;
        const Binding layer = effect.bindings[index];
        if (!layer.levels.empty()) error_at(code[i].at, "a pyramid has no setIndex");
        for (const std::string& each : {name, name + "_hit"}) {
            effect.bindings.push_back({.kind = Kind::layer,
                                       .name = each,
                                       .source = each,
                                       .at = code[i].at,
                                       .type = each == name ? layer.type : Type{},
                                       .readable = false,
                                       .writable = true,
                                       .initial = each == name ? layer.initial : Numbers{0},
                                       .scattered = true,
                                       .downscale = layer.downscale,
                                       .size = layer.size,
                                       .format = each == name && layer.type.components > 1
                                                     ? Format::rgba32f
                                                     : Format::r32f});
        }
    }
}

Tokens from_houdini(const Effect& effect, const Tokens& code) {
    return with_houdini_functions(
        Rewriter(effect, code).file(with_assignable_parameters(effect, code)));
}

}  // namespace baton::effect
