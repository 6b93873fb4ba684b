// Gathers several errors, and knows what people from other languages mean.
#pragma once

#include <functional>

#include "baton/error.hpp"
#include "compiler/lang/token.hpp"

namespace baton::lang {

/// Thrown where an earlier error has left nothing true to say.
struct AlreadyReported {};

class Diagnostics {
public:
    /// Runs `work`, and notes the Error that it throws. Returns true if there was none. Throws them
    /// all once there are so many that more would not help.
    bool attempt(const std::function<void()>& work);
    void add(const Error& error);
    [[nodiscard]] bool any() const { return !errors_.empty(); }
    /// Throws one Error with all that were noted, in the order of their lines, if there are any.
    void raise() const;

private:
    std::vector<Error> errors_;
};

std::string outside_the_subset(std::string_view word);
/// "; " and the fix for a name that is unknown here, or nothing. `known` are near names to offer.
std::string hint_for(std::string_view name, const std::vector<std::string>& known);

}  // namespace baton::lang
