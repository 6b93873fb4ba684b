// The table of built-in files, which cmake/modules.cmake defines. Read it through core/files.hpp.
#pragma once

#include <span>
#include <string_view>

namespace baton {

struct EmbeddedFile {
    std::string_view path;
    const char* begin;
    const char* end;
};
std::span<const EmbeddedFile> embedded_files();

}  // namespace baton
