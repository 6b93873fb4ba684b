#include "device/glsl/device.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/assert.hpp"
#include "core/error.hpp"

namespace baton::backends::glsl {
namespace {

using compute::Memory;

GLuint name_in(Memory memory) {
    return static_cast<GLuint>(reinterpret_cast<std::uintptr_t>(memory.handle));
}

/// Shaders and clears work in whole words.
std::size_t in_words(std::size_t bytes) {
    return (bytes + 3) / 4 * 4;
}

/// A bound query buffer would take the answer in the host's place.
GLint64 answer_of(const gl::Query& query, GLenum question) {
    const GLint bound = gl::integer_of(GL_QUERY_BUFFER_BINDING);
    GLint64 answer = 0;
    glBindBuffer(GL_QUERY_BUFFER, 0);
    glGetQueryObjecti64v(query.get(), question, &answer);
    glBindBuffer(GL_QUERY_BUFFER, bound);
    return answer;
}

}  // namespace

compute::DeviceInfo describe() {
    const std::string renderer = gl::text_of(GL_RENDERER);
    GLint64 block_bytes = 0;
    glGetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &block_bytes);
    // Some drivers count images and blocks against one total as well.
    const int images = std::min(gl::integer_of(GL_MAX_COMPUTE_IMAGE_UNIFORMS), 8);
    const int outputs = gl::integer_of(GL_MAX_COMBINED_SHADER_OUTPUT_RESOURCES);
    return {
        .name = renderer,
        .driver = "OpenGL, " + gl::driver_version(),
        .uuid = gl::device_uuid(),
        .cpu = gl::is_software(renderer),
        .emulated = gl::is_software(renderer),
        .doubles = true,
        .read_write_images = true,
        .max_items = gl::integer_of(GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS),
        .max_image_side = gl::integer_of(GL_MAX_TEXTURE_SIZE),
        .shared_bytes = static_cast<std::size_t>(gl::integer_of(GL_MAX_COMPUTE_SHARED_MEMORY_SIZE)),
        .max_allocation = static_cast<std::size_t>(block_bytes),
        .gl = GlLimits{std::min(gl::integer_of(GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS), outputs - 1),
                       gl::integer_of(GL_MAX_COMPUTE_TEXTURE_IMAGE_UNITS), images}};
}

/// A buffer or a texture.
template <class Object>
class Device::Held : public compute::Buffer {
public:
    Held(Device& device, const std::function<Object()>& make) : device_(device) {
        device.run([&] { object_ = make(); });
    }
    ~Held() override {
        device_.post([&device = device_, gone = std::make_shared<Object>(std::move(object_))] {
            if (std::is_same_v<Object, gl::Buffer>) device.own_->large.erase(gone->get());
            *gone = {};
        });
    }
    [[nodiscard]] Memory memory() const override {
        return memory_of(
            std::is_same_v<Object, gl::Texture> ? Memory::Kind::image : Memory::Kind::buffer,
            object_.get());
    }

private:
    Device& device_;
    Object object_;
};

class Device::Event : public compute::Event {
public:
    explicit Event(Device& device) : device_(device) {}
    ~Event() override {
        device_.post([gone = std::make_shared<gl::Sync>(std::move(fence_))] { *gone = {}; });
    }

    void record() override {
        device_.run([&] {
            fence_ = gl::make_fence();
            downloads_ = device_.downloads_begun_;
        });
    }
    void wait() override {
        device_.run([&] {
            if (fence_) gl::wait(fence_);
            device_.deliver_downloads(downloads_);
        });
    }
    [[nodiscard]] bool ready() const override {
        bool passed = false;
        device_.run([&] {
            passed = !fence_ || glClientWaitSync(fence_.get(), 0, 0) != GL_TIMEOUT_EXPIRED;
            if (passed) device_.deliver_downloads(downloads_);
        });
        return passed;
    }

private:
    Device& device_;
    gl::Sync fence_;
    std::uint64_t downloads_ = 0;
};

/// Time stamps, since the caller may have a query of elapsed time open.
class Device::Timer : public compute::Timer {
public:
    explicit Timer(Device& device) : device_(device) {
        device.run([&] {
            for (gl::Query& stamp : *stamps_)
                stamp = gl::create<gl::Query>(
                    [](int count, GLuint* name) { glCreateQueries(GL_TIMESTAMP, count, name); });
        });
    }
    ~Timer() override {
        device_.post([gone = stamps_] { *gone = {}; });
    }

    void stamp(std::size_t end) const { glQueryCounter(stamps_->at(end).get(), GL_TIMESTAMP); }
    void start() override {
        device_.run([&] { stamp(0); });
    }
    void stop() override {
        device_.run([&] { stamp(1); });
    }
    [[nodiscard]] double since(const compute::Timer& earlier) const override {
        return static_cast<double>(ask(0, GL_QUERY_RESULT) -
                                   dynamic_cast<const Timer&>(earlier).ask(0, GL_QUERY_RESULT)) *
               1e-6;
    }
    [[nodiscard]] bool ready() const override { return ask(1, GL_QUERY_RESULT_AVAILABLE) != 0; }
    [[nodiscard]] double milliseconds() const override {
        return static_cast<double>(ask(1, GL_QUERY_RESULT) - ask(0, GL_QUERY_RESULT)) * 1e-6;
    }

private:
    [[nodiscard]] GLint64 ask(std::size_t end, GLenum question) const {
        GLint64 answer = 0;
        device_.run([&] { answer = answer_of(stamps_->at(end), question); });
        return answer;
    }

    Device& device_;
    std::shared_ptr<std::array<gl::Query, 2>> stamps_ =
        std::make_shared<std::array<gl::Query, 2>>();
};

Device::Device(std::unique_ptr<gl::ContextThread> thread) : thread_(std::move(thread)) {
    run([&] {
        info_ = describe();
        own_ = std::make_unique<Own>();
        glGetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_COUNT, 0, &own_->most_groups);
    });
    info_.runs_gl = !thread_;
}

Device::~Device() {
    post([this] { own_.reset(); });
    thread_.reset();
}

void Device::run(const std::function<void()>& work) const {
    thread_ ? thread_->run(work) : work();
}

void Device::post(std::function<void()> work) const {
    thread_ ? thread_->post(std::move(work)) : work();
}

std::unique_ptr<compute::Program> Device::build(const compute::ProgramSource& source) {
    return own_->builder.build(source);
}

std::unique_ptr<compute::Program> Device::load(const std::string& binary,
                                               const compute::ProgramSource& source) {
    return own_->builder.load(binary, source);
}

void Device::check_size(std::size_t bytes) const {
    if (bytes <= info_.max_allocation) return;
    driver_failure(
        "a shader on {} cannot use {} MiB at once; its limit is {} MiB, so try a smaller size or "
        "another back end",
        info_.name, bytes >> 20U, info_.max_allocation >> 20U);
}

std::unique_ptr<compute::Buffer> Device::allocate(std::size_t bytes) {
    return std::make_unique<Held<gl::Buffer>>(*this, [&] {
        gl::Buffer buffer = gl::make_buffer(in_words(bytes), nullptr, GL_DYNAMIC_STORAGE_BIT);
        if (bytes > info_.max_allocation) own_->large[buffer.get()] = bytes;
        return buffer;
    });
}

std::unique_ptr<compute::Buffer> Device::allocate_texture(Format format, Size size, Texture kind) {
    const int levels = kind == Texture::mipmapped
                           ? static_cast<int>(std::bit_width(
                                 static_cast<unsigned>(std::max(size.width, size.height))))
                           : 1;
    return std::make_unique<Held<gl::Texture>>(
        *this, [&] { return gl::make_texture(format, size, levels); });
}

void Device::barrier() {
    if (!std::exchange(written_, false)) return;
    glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_TEXTURE_FETCH_BARRIER_BIT |
                    GL_SHADER_IMAGE_ACCESS_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
}

void Device::upload(Memory to, const void* from, std::size_t bytes) {
    run([&] {
        barrier();
        glNamedBufferSubData(name_in(to), 0, static_cast<GLsizeiptr>(bytes), from);
    });
}

/// Through a copy, so that nothing waits yet, and because NVIDIA moves a buffer that the host reads
/// out of the GPU's memory.
void Device::download(void* to, Memory from, std::size_t bytes) {
    run([&] {
        std::optional<Download> spare = std::exchange(own_->spare, {});
        gl::Buffer staging =
            spare && spare->bytes == bytes
                ? std::move(spare->staging)
                : gl::make_buffer(bytes, nullptr, GL_CLIENT_STORAGE_BIT | GL_MAP_READ_BIT);
        barrier();
        glCopyNamedBufferSubData(name_in(from), staging.get(), 0, 0,
                                 static_cast<GLsizeiptr>(bytes));
        own_->downloads.push_back({downloads_begun_++, to, bytes, std::move(staging)});
    });
}

void Device::write_texture(Memory to, const Image& from) {
    run([&] {
        glMemoryBarrier(GL_TEXTURE_UPDATE_BARRIER_BIT);
        gl::write_texture(name_in(to), {from.format, from.size}, from.pixels.data());
    });
}

void Device::read_texture(Memory from, Image& to) {
    run([&] {
        glMemoryBarrier(GL_TEXTURE_UPDATE_BARRIER_BIT);
        gl::read_texture(name_in(from), {to.format, to.size}, to.pixels.data());
    });
}

void Device::deliver_downloads(std::uint64_t before) {
    for (auto& all = own_->downloads; !all.empty() && all.front().number < before;
         all.pop_front()) {
        const Download& next = own_->spare.emplace(std::move(all.front()));
        glGetNamedBufferSubData(next.staging.get(), 0, static_cast<GLsizeiptr>(next.bytes),
                                next.to);
    }
}

void Device::copy(Memory to, Memory from, std::size_t bytes) {
    post([=, this] {
        barrier();
        // The driver's own copy, which is slower, takes what the shader cannot.
        const auto count = static_cast<GLuint>(is_large(to) || is_large(from) ? 0 : bytes / 16);
        const GLintptr rest = GLintptr{16} * count;
        glCopyNamedBufferSubData(name_in(from), name_in(to), rest, rest,
                                 static_cast<GLsizeiptr>(bytes) - rest);
        if (count == 0) return;
        if (!own_->copier) own_->copier = gl::make_program({{GL_COMPUTE_SHADER, "copy.comp"}});
        gl::Bindings bindings;
        bindings.program(own_->copier.get());
        bindings.storage(0, name_in(from));
        bindings.storage(1, name_in(to));
        glUniform1ui(0, count);
        glDispatchCompute(std::min((count + 255) / 256, static_cast<GLuint>(own_->most_groups)), 1,
                          1);
        written_ = true;
    });
}

void Device::zero(Memory memory, std::size_t bytes) {
    post([=, this] {
        barrier();
        glClearNamedBufferSubData(name_in(memory), GL_R32UI, 0,
                                  static_cast<GLsizeiptr>(in_words(bytes)), GL_RED_INTEGER,
                                  GL_UNSIGNED_INT, nullptr);
    });
}

void Device::bind(gl::Bindings& bindings, const GlUnit& unit, GLuint name) {
    if (unit.kind == GlUnit::Kind::storage) {
        if (own_->large.contains(name)) check_size(own_->large[name]);
        return bindings.storage(unit.index, name);
    }
    if (unit.kind == GlUnit::Kind::sampled) return drawer().sample(bindings, unit, name);
    if (unit.kind == GlUnit::Kind::target) return;
    if (unit.kind == GlUnit::Kind::image) return bindings.image(unit.index, name, unit.format);
    if (unit.kind == GlUnit::Kind::texture)
        return bindings.texture(unit.index, GL_TEXTURE_2D, name, own_->sampler.get());
    GLint64 bytes = 0;
    glGetNamedBufferParameteri64v(name, GL_BUFFER_SIZE, &bytes);
    if (bytes / unit.element_bytes > gl::integer_of(GL_MAX_TEXTURE_BUFFER_SIZE))
        driver_failure(
            "a layer of {} MiB is too large for {}; try a smaller size or another back end",
            bytes >> 20U, info_.name);
    gl::Texture& view = own_->texel_views[{unit.kind, unit.index}];
    if (!view) view = gl::make_texture_name(GL_TEXTURE_BUFFER);
    const GLenum format = unit.element_bytes == 1   ? GL_R8UI
                          : unit.element_bytes == 2 ? GL_R16UI
                          : unit.element_bytes == 4 ? GL_R32UI
                          : unit.element_bytes == 8 ? GL_RG32UI
                                                    : GL_RGBA32UI;
    glTextureBuffer(view.get(), format, name);
    if (unit.kind == GlUnit::Kind::written_texels)
        return bindings.image(unit.index, view.get(), format);
    bindings.texture(unit.index, GL_TEXTURE_BUFFER, view.get());
}

bool Device::is_large(Memory memory) const {
    return memory.kind == Memory::Kind::buffer && own_->large.contains(name_in(memory));
}

void Device::dispatch(const compute::Launch& launch) {
    const auto& usual = static_cast<const Program&>(launch.program);
    const Program& program =
        std::ranges::any_of(launch.memories, std::bind_front(&Device::is_large, this))
            ? usual.for_large_buffers()
            : usual;
    const Linked& kernel = program.linked(launch.kernel);
    const std::vector<GlUnit>& units = program.shape(launch.kernel).units;
    std::array<GLuint, 1024>& words = own_->words;
    BATON_ASSERT(units.size() == launch.memories.size() && launch.values.size() <= sizeof words);
    std::memcpy(words.data(), launch.values.data(), launch.values.size());
    glProgramUniform4uiv(kernel.program.get(), kernel.values,
                         static_cast<GLsizei>((launch.values.size() + 15) / 16), words.data());

    gl::Bindings for_this_launch;
    gl::Bindings& bindings = own_->bindings ? *own_->bindings : for_this_launch;
    bindings.program(kernel.program.get());
    const bool draws = !units.empty() && units.back().kind == GlUnit::Kind::target;
    for (std::size_t i = 0; i < units.size(); ++i)
        bind(bindings, units[i], name_in(launch.memories[i]));
    barrier();
    const auto* timer = static_cast<const Timer*>(launch.timer);
    if (timer != nullptr) timer->stamp(0);
    if (draws) {
        drawer().draw(name_in(launch.memories.back()), launch.groups);
    } else {
        // Only points need so many groups, and their kernels test for the end.
        const int folds = (launch.groups.width - 1) / own_->most_groups + 1;
        glDispatchCompute((launch.groups.width + folds - 1) / folds, launch.groups.height, folds);
    }
    written_ = true;
    if (timer == nullptr) return;
    barrier();
    timer->stamp(1);
}

void Device::launch(const compute::Launch& launch) {
    if (!thread_) return dispatch(launch);
    post([this, launch, values = std::vector(launch.values.begin(), launch.values.end()),
          memories = std::vector(launch.memories.begin(), launch.memories.end())] {
        dispatch({launch.program, launch.kernel, values, memories, launch.groups, launch.timer});
    });
}

void Device::launch_native(const compute::NativeLaunch& launch) {
    run([&] {
        for (const compute::NativeLaunch::Argument& argument : launch.arguments)
            if (is_large(argument.memory)) check_size(own_->large[name_in(argument.memory)]);
        gl::Bindings for_this_launch;
        const Linked& kernel = static_cast<const Program&>(*launch.program).linked(launch.kernel);
        const compute::Sides groups =
            kernel.interface->bind(own_->bindings ? *own_->bindings : for_this_launch, launch);
        barrier();
        const auto* timer = static_cast<const Timer*>(launch.timer);
        if (timer != nullptr) timer->stamp(0);
        glDispatchCompute(groups[0], groups[1], groups[2]);
        written_ = true;
        if (timer == nullptr) return;
        barrier();
        timer->stamp(1);
    });
}

void Device::call_native(const std::string&, const std::function<void()>& code) {
    run([&] {
        glMemoryBarrier(GL_ALL_BARRIER_BITS);
        written_ = true;
        code();
    });
}

std::unique_ptr<compute::Event> Device::make_event() {
    return std::make_unique<Event>(*this);
}

std::unique_ptr<compute::Timer> Device::make_timer() {
    return std::make_unique<Timer>(*this);
}

void Device::finish() {
    run([&] {
        glFinish();
        deliver_downloads(downloads_begun_);
        own_->builder.retired.clear();
        // A view would keep its last buffer alive.
        own_->texel_views.clear();
    });
}

void Device::begin_frame() {
    own_->bindings.emplace();
    // The caller may have filled the frame with a shader.
    written_ = true;
}

void Device::end_frame() {
    own_->bindings.reset();
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    written_ = false;
}

}  // namespace baton::backends::glsl
