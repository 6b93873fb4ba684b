// The look that a request asks for, and the pictures that the injected library reads and writes.
#pragma once

#include "baton/look.hpp"
#include "core/file_modules.hpp"
#include "tools/inject/request.hpp"

namespace baton::inject {

LookReloader follow_look(const Request& request);

}  // namespace baton::inject
