#include "compiler/emit/namer.hpp"

#include "compiler/emit/emit.hpp"
#include "core/text.hpp"

namespace baton::emit {

std::string identifier(std::string_view text) {
    std::string name;
    for (const char c : text.substr(0, 48)) {
        const bool plain =
            (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
        if (plain || (!name.empty() && name.back() != '_')) name += plain ? c : '_';
    }
    if (name.ends_with('_')) name.pop_back();
    // GLSL keeps the names that begin gl_.
    const bool reserved = lower_case(name + "_").starts_with("gl_");
    return name.empty() || name[0] <= '9' || reserved ? "x" + name : name;
}

const std::string& Namer::name(Scope& scope, const Names& others, const void* thing,
                               std::string_view hint) {
    std::string& given = scope.of[thing];
    const std::string stem = given.empty() ? identifier(hint) : "";
    while (given.empty()) {
        const int use = ++scope.uses[stem];
        const std::string wanted = stem + (use == 1 ? "_" : "_" + std::to_string(use) + "_");
        if (!others.contains(wanted) && scope.taken.insert(wanted).second) given = wanted;
    }
    return given;
}

const std::string& Namer::global(const void* thing, std::string_view hint) {
    return name(globals_, all_locals_, thing, hint);
}

const std::string& Namer::local(const void* thing, std::string_view hint) {
    const std::string& given = name(locals_, globals_.taken, thing, hint);
    all_locals_.insert(given);
    return given;
}

void Namer::leave_function() {
    locals_ = {};
}

}  // namespace baton::emit
