#include "device/backends.hpp"

namespace baton::backends {

interop::Backends all() {
    return {make_cuda(), make_opencl(), make_gl()};
}

}  // namespace baton::backends
