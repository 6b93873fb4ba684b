// Finds the work that is needless while a step's `mix` is 0, so that it can be skipped.
#pragma once

#include "compiler/plan/graph.hpp"

namespace baton::plan {

/// Sets `Value::gates`, and makes each stage return at once while nothing needs what it writes.
void add_gates(Graph& graph, Assembly& assembly);

}  // namespace baton::plan
