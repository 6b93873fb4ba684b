#include "compiler/emit/emit.hpp"

#include "core/assert.hpp"

namespace baton::emit {

Module print(std::span<const lang::Entry> entries, std::string_view language,
             const Options& options) {
    if (language == "cuda") return cuda(entries);
    if (language == "gl") return glsl(entries, options);
    BATON_ASSERT(language == "opencl");
    return opencl(entries, options);
}

}  // namespace baton::emit
