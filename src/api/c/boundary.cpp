#include "api/c/boundary.hpp"

namespace baton::c {
namespace {

thread_local std::string message;

baton_status failed(baton_status status, const char* cause) noexcept {
    try {
        message = cause;
    } catch (const std::bad_alloc&) {
        message.clear();
    }
    return status;
}

}  // namespace

baton_status status_of_exception() noexcept {
    try {
        throw;
    } catch (const Error& error) {
        return failed(static_cast<baton_status>(static_cast<int>(error.kind()) + 1), error.what());
    } catch (const std::bad_alloc&) {
        return failed(BATON_OUT_OF_MEMORY, "out of memory");
    } catch (const std::exception& error) {
        return failed(BATON_DRIVER_FAILED, error.what());
    } catch (...) {
        return failed(BATON_BAD_USAGE, "a callback threw an exception");
    }
}

}  // namespace baton::c

const char* baton_last_error() {
    return baton::c::message.c_str();
}
