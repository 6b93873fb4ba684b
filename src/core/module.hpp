// Loads one of baton's own modules when it is first needed. A module links its libraries in the
// usual way, and exports one table of functions under the name `baton_module`.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

/// Defines a module's table.
#define BATON_MODULE(Table) extern "C" [[gnu::visibility("default")]] const Table baton_module

namespace baton {

/// Where modules are looked for, in order.
std::vector<std::filesystem::path> module_folders();

/// The table of libbaton_NAME.so, which lies beside the program or where it is installed. It stays
/// loaded. Throws `unavailable` if the module, or a library that it needs, is missing.
const void* load_module(std::string_view name);

/// The same for a table whose type says in `module_name` where it is.
template <class Table>
const Table& module_table() {
    static const auto* const table = static_cast<const Table*>(load_module(Table::module_name));
    return *table;
}

}  // namespace baton
