#include "core/assert.hpp"

#include <fmt/format.h>

#include <filesystem>

namespace baton {

void bug(std::string_view what, const char* file, int line) {
    throw Bug(fmt::format("this is a bug in baton, at {}:{}: {}",
                          std::filesystem::path(file).filename().string(), line, what));
}

}  // namespace baton
