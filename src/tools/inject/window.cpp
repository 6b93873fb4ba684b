#include "tools/inject/window.hpp"

#include <algorithm>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "baton/reflection.hpp"
#include "core/error.hpp"
#include "device/gl/context.hpp"
#include "tools/inject/borrowing.hpp"

namespace baton::inject {
namespace {

/// With near beyond far it is the projection of reversed depth.
FrameCamera still_camera(const Request& request, Size size) {
    const glm::mat4 projection =
        glm::perspective(glm::radians(request.fov), static_cast<double>(size.width) / size.height,
                         request.near, request.far);
    FrameCamera camera{.zero_to_one = false};
    std::copy_n(glm::value_ptr(projection), camera.projection.size(), camera.projection.begin());
    return camera;
}

}  // namespace

Window::Window(std::unique_ptr<Surface> surface, const Request& request, Report report)
    : surface_(std::move(surface)), request_(request), report_(std::move(report)) {
    surface_->in_context(true, [&] {
        software_ = gl::attach().software;
        back_.emplace();
    });
}

Window::~Window() {
    try {
        surface_->in_context(false, [&] {
            pipeline_.reset();
            back_.reset();
        });
    } catch (const Error&) {
        // Their names would mean the program's own objects in its context, so they are abandoned.
        pipeline_.reset();
        std::construct_at(&back_);
    }
}

bool Window::must_leave_context() const {
    return surface_->borrowed() != nullptr &&
           (!surface_->is_current() || is_in_delicate_state() || !back_->can_be_selected());
}

void Window::wait_for_builds() {
    if (pipeline_) pipeline_->wait_for_builds();
}

/// A GPU's driver keeps the work of two contexts in order. A software renderer's threads may not.
void Window::in_context(const std::function<void()>& work) {
    const auto hand_over = [&] {
        if (surface_->borrowed() == nullptr) software_ ? glFinish() : glFlush();
    };
    hand_over();
    surface_->in_context(true, [&] {
        const BackBuffer::Selection selection(*back_);
        work();
        hand_over();
    });
}

Settings Window::settings_for(const LookReloader& look) const {
    const Settings settings{.mode = request_.mode,
                            .device = request_.device,
                            .in_flight = request_.in_flight,
                            .format = back_->format(),
                            .out_format = back_->format(),
                            .z_buffer = false,
                            .background_build = true,
                            .has_camera = reads_depth()};
    Settings whole = with_look(settings, look.look, look.images);
    const auto runs_under_gl = [](const EffectInfo& effect) {
        return effect.backends.empty() || effect.backends.contains("gl");
    };
    if (request_.prefers_gl != 0 && std::ranges::all_of(describe_chain(whole), runs_under_gl))
        whole.mode.backend = "gl";
    return whole;
}

std::string Window::explained(const Error& error) const {
    if (error.hint().kind != Hint::Kind::give_camera_or_layer) return error.what();
    return error.cause() + (back_->has_depth() ? "; give the program's --near and --far"
                                               : "; the program's window has no depth buffer");
}

void Window::follow(const LookReloader& look, bool check_files) {
    const bool is_new = std::exchange(version_, look.version) != look.version;
    if (!pipeline_) {
        if (!is_new && !(check_files && state_ == State::mistaken)) return;
        try {
            pipeline_.emplace(settings_for(look));
        } catch (const Error& error) {
            state_ = error.kind() == Error::Kind::input ? State::mistaken : State::stopped;
            throw Error(error.kind(), explained(error));
        }
        state_ = State::running;
        pipeline_->set_log([this](const std::string& line) { report_(line, false); });
    } else if ((check_files && pipeline_->forget_changed_files()) || is_new) {
        try {
            pipeline_->configure(settings_for(look));
            state_ = State::running;
        } catch (const Error& error) {
            report_(explained(error), true);
        }
    }
}

void Window::process(const LookReloader& look) {
    const bool check_files = since_check_.elapsed() > 200;
    if (check_files) since_check_.lap();
    if (state_ != State::running && !check_files && version_ == look.version) return;
    const Size size = surface_->size();
    if (size.empty()) return;
    in_context([&] {
        follow(look, check_files);
        if (state_ != State::running) return;
        state_ = State::stopped;
        back_->copy(size, reads_depth());
        if (reads_depth()) pipeline_->set_camera(still_camera(request_, size));
        pipeline_->process(back_->colour(), {}, back_->depth());
        pipeline_->present(0, {.size = size});
        state_ = State::running;
    });
}

Image Window::picture() {
    const Size size = surface_->size();
    Image image;
    in_context([&] {
        back_->copy(size, reads_depth());
        image = gl::read_image(back_->colour(), back_->format(), size);
    });
    return image;
}

}  // namespace baton::inject
