// The statements and functions of a random program.
#include "support/generator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>
#include <vector>

#include "support/generator_expressions.hpp"

namespace baton::test {
namespace {

using namespace generation;

class Generator : Expressions {
public:
    explicit Generator(unsigned seed) : Expressions(seed) {}

    std::string program() {
        for (int count = 1 + below(2); count > 0; --count) add_function();
        for (int count = below(3); count > 0; --count) add_helper();
        places_ = {{"v", {float_index, 4}}, {"w", {float_index, 4}}};
        result_ = {int_index + 1, 1};
        std::string body = declaration();
        body += statements(5, 2);
        body += filled("v += $H - $H;\n", {float_index, 4}, 0);
        body += "uint hash = 0;\n";
        for (const Place& place : places_) {
            for (int lane = 0; lane < place.type.lanes; ++lane) {
                const std::string one =
                    place.text + (place.type.lanes > 1 ? fmt::format(".s{:x}", lane) : "");
                body += fmt::format(
                    "hash = hash * 31u + (uint)({});\n",
                    place.type.is_float()
                        ? "convert_int_sat(clamp((float)" + one + ", -1e6f, 1e6f) * 16.0f)"
                        : fmt::format("(ulong){0} + ((ulong){0} >> 33)", one));
            }
        }
        return top_ + fmt::format("uint program_{}(float4 v, float4 w) {{\n{}return hash;\n}}\n",
                                  seed_, body);
    }

private:
    std::string declaration() {
        const Type type = any_type();
        const std::string name = new_name();
        std::string text;
        const int kind = below(10);
        if (kind == 0) {
            text = filled("@ # [3] = {$T, $T};\n@* #p = # + ($I & 1);\n", type, 1);
            for (const char* suffix : {"[0]", "[2]", "p[0]", "p[1]"})
                places_.push_back({name + suffix, type});
        } else if (kind == 1) {
            const Type other = any_type();
            top_ += fmt::format("typedef struct {{ {} x; {} r[2]; }} {}t;\n", type.name(),
                                other.name(), name);
            text = filled("#t #s = {$T, ", type, 1);
            text += filled("{$T, $T}};\n#t # = #s;\n#t* #p = &#;\n", other, 1);
            places_.insert(
                places_.end(),
                {{name + ".x", type}, {name + "p->r[1]", other}, {name + "s.r[0]", other}});
        } else if (kind == 2 && type.lanes > 1) {
            const Type one{type.scalar, 1};
            text = fmt::format("{0} #[{1}] = {{{2}}};\nvstore{3}({4}, 1, #);\n", one.name(),
                               2 * type.lanes + 1, expression(one, 1), type.lanes,
                               expression(type, 1));
            text += fmt::format("{} #v = vload{}({} & 1, # + 1);\n", type.name(), type.lanes,
                                expression({}, 1));
            places_.insert(places_.end(), {{name + "v", type}, {name + "[2]", one}});
        } else if (kind == 3 && type.is_float()) {
            text = filled("@ #w;\n@ # = ", type, 0) + pick(std::array{"fract", "modf"});
            text += filled("($t, &#w);\n", type, 1);
            places_.insert(places_.end(), {{name, type}, {name + "w", type}});
        } else if (kind == 4) {
            text = filled("mat3 # = {$V, $V, $V};\nmat2 #m = $T;\n", {float_index, 4}, 1);
            places_.insert(places_.end(),
                           {{name + "[1]", {float_index, 3}}, {name + "m", {float_index, 4}}});
        } else {
            text = filled("@ # = $T;\n", type, 2);
            places_.push_back({name, type});
        }
        for (auto at = text.find('#'); at != std::string::npos; at = text.find('#'))
            text.replace(at, 1, name);
        return text;
    }

    Place target() {
        Place place = pick(places_);
        if (place.type.lanes == 1 || below(2) == 0) return place;
        if (place.type.lanes != 3 && below(4) == 0) {
            return {place.text + pick(std::array{".lo", ".hi", ".even", ".odd"}),
                    {place.type.scalar, place.type.lanes / 2}};
        }
        std::vector<int> left(place.type.lanes);
        std::iota(left.begin(), left.end(), 0);
        place.type.lanes = 1 + below(std::min(place.type.lanes, 4));
        place.text += ".s";
        for (int i = 0; i < place.type.lanes; ++i) {
            const int lane = pick(left);
            std::erase(left, lane);
            place.text += fmt::format("{:x}", lane);
        }
        return place;
    }

    std::string assignment() {
        const Place place = target();
        const Type type = place.type;
        const std::string_view forms = type.is_float() ? "= $T;+= $T;-= $S;/= 2"
                                       : type.is_signed()
                                           ? "= $T;^= $T;|= $S;>>= $T;%= (@)(5)"
                                           : "= $T;+= $T;-= $S;<<= $T;&= $T;++;--;/= (@)(3)";
        return place.text + " " + filled(pick(split(forms, ';')), type, 2) + ";\n";
    }

    std::string call() {
        if (helpers_.empty()) return assignment();
        const Helper helper = pick(helpers_);
        const std::string name = new_name();
        std::string text = "int " + name + filled("c = $I & 255;\n", {}, 1);
        text += fmt::format("{} {} = ", helper.result.name(), name) + filled("$I || ", {}, 1);
        text += fmt::format("{0}c++ > 99 ? {1}({2}, &{0}c) : ", name, helper.name,
                            expression(helper.parameters[0], 1));
        text += expression(helper.result, 1) + ";\n";
        places_.insert(places_.end(), {{name, helper.result}, {name + "c", {}}});
        return text;
    }

    std::string scope(int depth, bool in_loop) {
        const std::vector<Place> outer = places_;
        const bool was_in_loop = std::exchange(in_loop_, in_loop);
        const std::string text = "{\n" + statements(1 + below(2), depth) + "}\n";
        places_ = outer;
        in_loop_ = was_in_loop;
        return text;
    }

    std::string compound(int depth) {
        const std::string i = new_name();
        const std::string test = expression({}, 1);
        const int kind = below(5);
        const bool in_loop = in_loop_ || kind > 1;
        const std::string first = scope(depth, in_loop);
        if (kind == 2)
            return fmt::format("for (int {0} = 0; {0} < ({1} & 3); ++{0}) {2}", i, test, first);
        if (kind == 3)
            return fmt::format("int {0} = 3;\nwhile ({0}-- > 0 && {1}) {2}", i, test, first);
        if (kind == 4)
            return fmt::format("int {0} = 0;\ndo {2} while (++{0} < 3 && {1});\n", i, test, first);
        const std::string second = scope(depth, in_loop);
        if (kind == 0) return fmt::format("if ({} & 1) {} else {}", test, first, second);
        return fmt::format("switch ({} & 3) {{\ncase 1: {}default: {}break;\ncase 2: {}}}\n", test,
                           first, second, scope(0, in_loop));
    }

    std::string jump() {
        const std::string test = filled("if (($I & 7) == 3) ", {}, 1);
        if (in_loop_ && below(4) != 0) return test + pick(std::array{"break;\n", "continue;\n"});
        return in_helper_ ? test + filled("return $T;\n", result_, 1) : assignment();
    }

    std::string statements(int count, int depth) {
        std::string text;
        for (; count > 0; --count) {
            const int kind = below(10);
            text += kind < 2                 ? declaration()
                    : kind < 3               ? call()
                    : kind < 6 && depth > 0  ? compound(depth - 1)
                    : kind == 6 || kind == 5 ? jump()
                                             : assignment();
        }
        return text;
    }

    /// Its parameters are assigned to, as any other variable is.
    Helper add_definition(bool with_pointer) {
        Helper helper{new_name(), any_type(), {}};
        std::vector<std::string> parameters;
        places_.clear();
        for (int count = with_pointer ? 1 : 2 + below(2); count > 0; --count) {
            const Type type = helper.parameters.emplace_back(any_type());
            places_.push_back({new_name(), type});
            parameters.push_back(type.name() + " " + places_.back().text);
        }
        if (with_pointer) {
            places_.push_back({"(*out)", {}});
            parameters.emplace_back("int* out");
        }
        result_ = helper.result;
        in_helper_ = true;
        std::string body = assignment();
        body += statements(below(3), 1);
        body += filled("return $T;\n", result_, with_pointer ? 2 : 1);
        in_helper_ = false;
        top_ += fmt::format("{} {}({}) {{\n{}}}\n", result_.name(), helper.name,
                            join(parameters, ", "), body);
        return helper;
    }

    void add_helper() { helpers_.push_back(add_definition(true)); }

    void add_function() {
        Helper function = add_definition(false);
        if (function.parameters.size() == 2) {
            top_ += fmt::format("#define {0}m(a, b) {0}((a), (b))\n", function.name);
            function.name += "m";
        }
        functions_.push_back(function);
    }

    std::vector<Helper> helpers_;  ///< They take a pointer too.
    Type result_;
    bool in_loop_ = false;
};

}  // namespace

std::string generated_program(unsigned seed) {
    return Generator(seed).program();
}

}  // namespace baton::test
