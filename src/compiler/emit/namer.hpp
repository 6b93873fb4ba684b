// Gives out every name in printed code. Each ends in an underscore, as no target's own word does.
#pragma once

#include <string>
#include <unordered_map>
#include <unordered_set>

namespace baton::emit {

class Namer {
public:
    /// The same name each time for the same thing. No other name of the program is like it.
    const std::string& global(const void* thing, std::string_view hint);
    /// A name that is unique within the function being printed.
    const std::string& local(const void* thing, std::string_view hint);
    void leave_function();

private:
    using Names = std::unordered_set<std::string>;
    struct Scope {
        std::unordered_map<const void*, std::string> of;
        Names taken;
        std::unordered_map<std::string, int> uses;  ///< By stem.
    };
    const std::string& name(Scope& scope, const Names& others, const void* thing,
                            std::string_view hint);

    Scope globals_;
    Scope locals_;
    Names all_locals_;
};

}  // namespace baton::emit
