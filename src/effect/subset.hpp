// The part of OpenCL C that means the same under CUDA, and the check that keeps effects inside it.
#pragma once

#include <set>

#include "effect/token.hpp"

namespace baton::effect {

bool is_scalar_type(std::string_view name);
bool is_vector_type(std::string_view name);
/// The built-in functions, apart from the families `convert_*` and `as_*`.
std::vector<std::string> builtin_functions();

/// The parts of a name such as `convert_int4_sat_rte`. `type` is empty if it is not one.
struct Conversion {
    std::string type{};
    bool saturate = false;
    std::string rounding{};
};
Conversion parse_conversion(std::string_view name);

/// Throws at the first construct outside the subset. Otherwise it marks members, respells
/// components as xyzw, and renames words that are reserved in C++.
/// Returns the names that the code declares at file scope.
std::set<std::string> enforce_subset(Tokens& code);

}  // namespace baton::effect
