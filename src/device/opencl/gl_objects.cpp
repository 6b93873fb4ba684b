#include "device/opencl/gl_objects.hpp"

#include "core/error.hpp"
#include "device/interop/host.hpp"

namespace baton::backends::opencl {

using interop::Sync;

namespace {

EventHandle event_from(const Device& device, const gl::Sync& fence) {
    const auto create =
        device.extension<decltype(&clCreateEventFromGLsyncKHR)>("clCreateEventFromGLsyncKHR");
    EventHandle event(checked("clCreateEventFromGLsyncKHR", create, device.context(), fence.get()));
    // Intel's Linux driver does this, and reports no error.
    if (!event) unavailable("the OpenCL driver makes no event from a GL fence; use another sync");
    return event;
}

}  // namespace

void require_gl_objects(compute::Device& device, Sync sync) {
    const Device& own = Device::of(device);
    own.require_sharing();
    if (sync != Sync::finish && !own.has("cl_khr_gl_event"))
        unavailable("the OpenCL driver lacks cl_khr_gl_event, without which only 'finish' is safe");
    if (sync == Sync::fence) event_from(own, gl::make_fence());
}

GlObjects::GlObjects(Device& device, Sync sync, std::span<const compute::Memory> memories)
    : device_(&device), sync_(sync) {
    for (const compute::Memory& memory : memories)
        objects_.push_back(static_cast<cl_mem>(memory.handle));
}

void GlObjects::acquire() {
    if (sync_ == Sync::finish) interop::host_waits_for_gl(sync_);
    if (sync_ == Sync::fence) {
        gl::Sync fence = gl::make_fence();
        drawn_event_ = event_from(*device_, fence);
        drawn_ = std::move(fence);
    }
    // Only this call may wait on an event that was made from a fence.
    cl_event drawn = drawn_event_.get();
    check(clEnqueueAcquireGLObjects(device_->queue(), objects_.size(), objects_.data(),
                                    drawn != nullptr ? 1 : 0, drawn != nullptr ? &drawn : nullptr,
                                    nullptr),
          "clEnqueueAcquireGLObjects");
}

void GlObjects::release() {
    cl_event released = nullptr;
    check(clEnqueueReleaseGLObjects(device_->queue(), objects_.size(), objects_.data(), 0, nullptr,
                                    sync_ == Sync::fence ? &released : nullptr),
          "clEnqueueReleaseGLObjects");
    released_ = EventHandle(released);
    if (sync_ != Sync::finish) return check(clFlush(device_->queue()), "clFlush");
    const auto span = instrument::waiting_for(instrument::Lane::device);
    device_->finish();
}

void GlObjects::await() {
    if (sync_ != Sync::fence) return;
    cl_event released = released_.get();
    if (GLAD_GL_ARB_cl_event == 0) {
        const auto span = instrument::waiting_for(instrument::Lane::device);
        return check(clWaitForEvents(1, &released), "clWaitForEvents");
    }
    // Only a release's event may become a GL sync.
    const gl::Sync computed(glCreateSyncFromCLeventARB(device_->context(), released, 0));
    if (!computed) driver_failure("glCreateSyncFromCLeventARB failed");
    glWaitSync(computed.get(), 0, GL_TIMEOUT_IGNORED);
}

std::string GlObjects::detail(Sync sync) {
    return sync == Sync::fence && GLAD_GL_ARB_cl_event == 0
               ? "no GL_ARB_cl_event, so the host waits for the kernels"
               : "";
}

}  // namespace baton::backends::opencl
