// baton's own functions, written in the effect language in cl/runtime/. Any thread may call these.
#pragma once

#include "compiler/lang/builtins.hpp"

namespace baton::lang {

/// What a built-in means, for the host and for targets that lack it. It takes the first form.
FunctionPtr definition_of(const Builtin& builtin, const Type& generic);

/// A function of cl/runtime/kernels.cl. Its `@table(i)` is a float and its `@list(i)` an int, which
/// the caller binds.
FunctionPtr runtime_function(std::string_view name);
/// A call of it.
Expr runtime(std::string_view name, Exprs operands);

}  // namespace baton::lang
