// The questions that `doctor` asks. Its child process answers each with one line of JSON.
#pragma once

#include <nlohmann/json.hpp>

#include "tools/cli/commands.hpp"

namespace baton::cli {

using Json = nlohmann::ordered_json;

struct Query {
    enum class Kind { context, devices, mode, sharing };
    Kind kind = Kind::context;
    Mode mode{};
};

/// The same list in both processes, the context first. It starts no driver.
std::vector<Query> queries();
/// One answer for each of them, under "egl" or "glx". Blocks.
std::vector<Json> run_queries(const Options& options, const std::string& context);

}  // namespace baton::cli
