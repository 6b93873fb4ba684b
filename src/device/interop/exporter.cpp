#include "device/interop/exporter.hpp"

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <functional>
#include <map>

#include "core/shared_library.hpp"
#include "device/interop/exit_guard.hpp"

// Looks a function up on the exporter's instance.
#define vulkan(function) reinterpret_cast<PFN_##function>(find(#function))

namespace baton::interop {
namespace {

constexpr auto memory_handle = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;

void check(VkResult result, std::string_view call) {
    if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY)
        driver_failure("{}: the GPU is out of memory", call);
    if (result != VK_SUCCESS)
        driver_failure("{} failed with VkResult {}", call, static_cast<int>(result));
}

/// A Vulkan structure with its type set and all else zero.
template <class T>
T blank(VkStructureType type, void* next = nullptr) {
    T value{};
    value.sType = type;
    value.pNext = next;
    return value;
}

struct Object : Exported {
    [[nodiscard]] Descriptor descriptor() const override { return Descriptor(export_descriptor()); }
    [[nodiscard]] std::size_t bytes() const override { return size; }

    std::function<int()> export_descriptor;
    std::size_t size = 0;
    ExitGuard memory;
    ExitGuard resource;
};

VkFormat vulkan_format(Format format) {
    const std::map<Format, VkFormat> formats{{Format::rgba8, VK_FORMAT_R8G8B8A8_UNORM},
                                             {Format::rgba16f, VK_FORMAT_R16G16B16A16_SFLOAT},
                                             {Format::rgba32f, VK_FORMAT_R32G32B32A32_SFLOAT},
                                             {Format::r32f, VK_FORMAT_R32_SFLOAT},
                                             {Format::r8, VK_FORMAT_R8_UNORM},
                                             {Format::r16f, VK_FORMAT_R16_SFLOAT},
                                             {Format::rg16f, VK_FORMAT_R16G16_SFLOAT},
                                             {Format::rg32f, VK_FORMAT_R32G32_SFLOAT},
                                             {Format::r32i, VK_FORMAT_R32_SINT},
                                             {Format::rg32i, VK_FORMAT_R32G32_SINT},
                                             {Format::rgba32i, VK_FORMAT_R32G32B32A32_SINT}};
    return formats.at(format);
}

class VulkanExporter : public Exporter {
public:
    explicit VulkanExporter(const compute::Uuid& uuid)
        : loader_(SharedLibrary({"libvulkan.so.1"})
                      .find<std::remove_pointer_t<PFN_vkGetInstanceProcAddr>>(
                          "vkGetInstanceProcAddr")) {
        // It is never destroyed. With no X display, NVIDIA's driver would then release the
        // thread's EGL context.
        static auto* const shared = make_instance();
        instance_ = shared;
        open_device(find_gpu(uuid));
    }

    std::unique_ptr<Exported> allocate(const Share& share) override {
        auto object = std::make_unique<Object>();
        VkMemoryRequirements needs{};
        if (share.format) {
            VkImage image = make_image(*share.format, share.size);
            object->resource =
                guard([this, image] { vulkan(vkDestroyImage)(device_, image, nullptr); });
            vulkan(vkGetImageMemoryRequirements)(device_, image, &needs);
            check(vulkan(vkBindImageMemory)(device_, image, make_memory(needs, *object), 0),
                  "vkBindImageMemory");
        } else {
            VkBuffer buffer = make_buffer(share.bytes());
            object->resource =
                guard([this, buffer] { vulkan(vkDestroyBuffer)(device_, buffer, nullptr); });
            vulkan(vkGetBufferMemoryRequirements)(device_, buffer, &needs);
            check(vulkan(vkBindBufferMemory)(device_, buffer, make_memory(needs, *object), 0),
                  "vkBindBufferMemory");
        }
        return object;
    }

    std::unique_ptr<Exported> make_semaphore() override {
        auto exported =
            blank<VkExportSemaphoreCreateInfo>(VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO);
        exported.handleTypes = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT;
        const auto info =
            blank<VkSemaphoreCreateInfo>(VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &exported);
        VkSemaphore semaphore = VK_NULL_HANDLE;
        check(vulkan(vkCreateSemaphore)(device_, &info, nullptr, &semaphore), "vkCreateSemaphore");
        auto object = std::make_unique<Object>();
        object->resource =
            guard([this, semaphore] { vulkan(vkDestroySemaphore)(device_, semaphore, nullptr); });
        object->export_descriptor = [this, semaphore] {
            auto request =
                blank<VkSemaphoreGetFdInfoKHR>(VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR);
            request.semaphore = semaphore;
            request.handleType = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT;
            int number = -1;
            check(vulkan(vkGetSemaphoreFdKHR)(device_, &request, &number), "vkGetSemaphoreFdKHR");
            return number;
        };
        return object;
    }

private:
    VkInstance make_instance() {
        auto application = blank<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
        application.apiVersion = VK_API_VERSION_1_1;
        auto wanted = blank<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
        wanted.pApplicationInfo = &application;
        VkInstance instance = VK_NULL_HANDLE;
        if (vulkan(vkCreateInstance)(&wanted, nullptr, &instance) != VK_SUCCESS)
            unavailable(
                "Vulkan, which allocates the shared memory, finds no driver; install your GPU's");
        return instance;
    }

    PFN_vkVoidFunction find(const char* name) const {
        const PFN_vkVoidFunction function = loader_(instance_, name);
        if (function == nullptr) unavailable("the Vulkan driver has no {}", name);
        return function;
    }

    [[nodiscard]] VkPhysicalDevice find_gpu(const compute::Uuid& uuid) const {
        std::array<VkPhysicalDevice, 32> gpus{};
        std::uint32_t count = gpus.size();
        if (vulkan(vkEnumeratePhysicalDevices)(instance_, &count, gpus.data()) < 0) count = 0;
        for (VkPhysicalDevice gpu : std::span(gpus).first(count)) {
            auto id = blank<VkPhysicalDeviceIDProperties>(
                VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES);
            auto all = blank<VkPhysicalDeviceProperties2>(
                VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &id);
            vulkan(vkGetPhysicalDeviceProperties2)(gpu, &all);
            if (std::ranges::equal(id.deviceUUID, uuid)) return gpu;
        }
        unavailable(
            "Vulkan, which allocates the shared memory, has no driver for this GPU; install one");
    }

    void open_device(VkPhysicalDevice gpu) {
        const float priority = 0;
        auto queue = blank<VkDeviceQueueCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO);
        queue.queueCount = 1;
        queue.pQueuePriorities = &priority;
        const std::array extensions{VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME,
                                    VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME};
        auto info = blank<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
        info.queueCreateInfoCount = 1;
        info.pQueueCreateInfos = &queue;
        info.enabledExtensionCount = extensions.size();
        info.ppEnabledExtensionNames = extensions.data();
        check(vulkan(vkCreateDevice)(gpu, &info, nullptr, &device_), "vkCreateDevice");
        // NVIDIA's device has threads, which are reported to crash if it is still open at exit.
        device_owner_ = guard([this] { vulkan(vkDestroyDevice)(device_, nullptr); });
        vulkan(vkGetPhysicalDeviceMemoryProperties)(gpu, &heaps_);
    }

    VkImage make_image(Format format, Size size) {
        auto external = blank<VkExternalMemoryImageCreateInfo>(
            VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO);
        external.handleTypes = memory_handle;
        auto info = blank<VkImageCreateInfo>(VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, &external);
        info.imageType = VK_IMAGE_TYPE_2D;
        info.format = vulkan_format(format);
        info.extent = {static_cast<std::uint32_t>(size.width),
                       static_cast<std::uint32_t>(size.height), 1};
        info.mipLevels = info.arrayLayers = 1;
        info.samples = VK_SAMPLE_COUNT_1_BIT;
        info.tiling = VK_IMAGE_TILING_OPTIMAL;
        info.usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT |
                     VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                     VK_IMAGE_USAGE_TRANSFER_DST_BIT;
        VkImage image = VK_NULL_HANDLE;
        check(vulkan(vkCreateImage)(device_, &info, nullptr, &image), "vkCreateImage");
        return image;
    }

    VkBuffer make_buffer(std::size_t bytes) {
        auto external = blank<VkExternalMemoryBufferCreateInfo>(
            VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO);
        external.handleTypes = memory_handle;
        auto info = blank<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, &external);
        info.size = bytes;
        info.usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                     VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
        VkBuffer buffer = VK_NULL_HANDLE;
        check(vulkan(vkCreateBuffer)(device_, &info, nullptr, &buffer), "vkCreateBuffer");
        return buffer;
    }

    VkDeviceMemory make_memory(const VkMemoryRequirements& needs, Object& object) {
        auto exported =
            blank<VkExportMemoryAllocateInfo>(VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO);
        exported.handleTypes = memory_handle;
        auto info = blank<VkMemoryAllocateInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &exported);
        info.allocationSize = object.size = needs.size;
        std::uint32_t& type = info.memoryTypeIndex;
        while ((needs.memoryTypeBits >> type & 1U) == 0 ||
               (heaps_.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) ==
                   0) {
            if (++type == heaps_.memoryTypeCount)
                unavailable("Vulkan offers no GPU memory to export");
        }
        VkDeviceMemory memory = VK_NULL_HANDLE;
        check(vulkan(vkAllocateMemory)(device_, &info, nullptr, &memory), "vkAllocateMemory");
        object.memory = guard([this, memory] { vulkan(vkFreeMemory)(device_, memory, nullptr); });
        object.export_descriptor = [this, memory] {
            auto request = blank<VkMemoryGetFdInfoKHR>(VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR);
            request.memory = memory;
            request.handleType = memory_handle;
            int number = -1;
            check(vulkan(vkGetMemoryFdKHR)(device_, &request, &number), "vkGetMemoryFdKHR");
            return number;
        };
        return memory;
    }

    PFN_vkGetInstanceProcAddr loader_;
    VkInstance instance_ = VK_NULL_HANDLE;
    VkDevice device_ = VK_NULL_HANDLE;
    VkPhysicalDeviceMemoryProperties heaps_{};
    ExitGuard device_owner_;
};

}  // namespace

std::unique_ptr<Exporter> make_exporter(const compute::Uuid& uuid) {
    return std::make_unique<VulkanExporter>(uuid);
}

}  // namespace baton::interop
