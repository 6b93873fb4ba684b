// The type checker, which alone decides what is valid. It turns syntax into the typed tree.
#pragma once

#include <map>

#include "compiler/lang/syntax.hpp"
#include "compiler/lang/tree.hpp"

namespace baton::lang {

/// Something that code reaches with `@`.
struct Outside {
    struct Member {
        std::string name;                               ///< Empty for the thing itself.
        Type type;                                      ///< Void if it writes.
        std::optional<std::vector<Type>> parameters{};  ///< None if it is not called.
        std::optional<int> constant{};
        std::string refusal{};  ///< If set, using it is this error.
    };

    std::string name;
    std::vector<Member> members;
    int binding = -1;  ///< Passed on in `access` nodes, as `name` is if this is -1.
    /// For a layer, the binding of each level, from the finest. Functions can take a layer.
    std::vector<int> levels{};
    std::string assigned{};  ///< The error for assigning to it.
};

struct Setting {
    int precision = 32;     ///< Bits of fpreal.
    bool doubles = false;   ///< A literal such as 0.5 is a double.
    bool internal = false;  ///< baton's own code, which may call every built-in.
    bool option = false;    ///< A binding's option, where a size may be multiplied by a real.
    std::map<std::string, Type> types{};
    std::vector<Outside> outside{};
};

/// One use of a member of something outside. With no binding, `member` is "name" or "name.member".
struct Access {
    int binding = -1;
    std::string member;
    Location at;
};

struct CheckedBlock {
    std::string name;  ///< May be empty.
    bool writeback = false;
    Location at;
    std::optional<int> level;  ///< A block with `levels(A, B)` gives one of these for each.
    FunctionPtr function;
    std::vector<Access> accesses;  ///< With those of all that it calls, in the order of the text.
    bool puns = false;             ///< The file may point at something as another type.
    Expr repeats{};  ///< The number in `repeat(...)`. Only constants and accesses stand in it.
};

/// Each of these throws one Error that holds every error found.
std::vector<CheckedBlock> check_blocks(const SyntaxTree& file, const Setting& setting);
/// Checks only what the function needs. Null if there is none of that name.
FunctionPtr check_function(const SyntaxTree& file, const Setting& setting, const std::string& name);

/// Checks numbers, and lists of them in braces, that may use the file's constants.
class OptionChecker {
public:
    OptionChecker(const SyntaxTree& file, Setting setting);
    OptionChecker(const OptionChecker&) = delete;
    OptionChecker& operator=(const OptionChecker&) = delete;
    ~OptionChecker();

    /// One scalar for each lane of each item. Only constants and accesses stand in them.
    Exprs scalars_of(const Tokens& tokens);

private:
    Setting setting_;
    std::unique_ptr<class Checker> checker_;
};

}  // namespace baton::lang
