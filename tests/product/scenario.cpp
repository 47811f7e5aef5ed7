// clasp-scenario: a Vulkan program that takes the steps named on its command line, for tests that need a process.
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <mutex>
#include <print>
#include <thread>

#include "support/builders.h"
#include "support/layer_settings.h"
#include "support/semaphores.h"

namespace clasp::test {
namespace {

struct Scenario {
  explicit Scenario(const SettingValues& values)
      : settings(values, {}), instance({}, values.empty() ? nullptr : settings.chain()) {}

  void listen(const std::function<bool()>& reaction) {
    messenger.emplace(instance, [reaction](auto /*severity*/, const VkDebugUtilsMessengerCallbackDataEXT& data) {
      std::print("heard {} on {} thread\n", data.pMessageIdName, gettid() == getpid() ? "the main" : "another");
      return reaction();
    });
  }

  Scenario& record() {
    commands.begin();
    commands.build(use().info);
    commands.barrier();
    commands.end();
    return *this;
  }

  void submitAndWait() const {
    kit::check(commands.submit());
    kit::check(vkQueueWaitIdle(device.queues[0]));
  }

  Operation& use() { return *(operation != nullptr ? operation : operation = &builders.clusters()); }

  LayerSettings settings;
  kit::Instance instance;
  std::optional<kit::Messenger> messenger;
  kit::Device device{instance, {}};
  Builders builders{device};
  kit::Commands commands{device};
  Timeline timeline{device};
  Operation* operation = nullptr;
};

Scenario* scenario = nullptr;
std::recursive_mutex programLock;

bool takeProgramLock() {
  const std::lock_guard lock(programLock);
  return false;
}

bool exitAndDestroy() {
  std::atexit([] {
    vkDeviceWaitIdle(scenario->device.handle);
    delete scenario;
    std::print("destroyed\n");
  });
  std::exit(0);
}

void waitUntil(const std::function<bool()>& done) {
  while (!done()) std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

void awaitGo() {
  std::ofstream("ready").close();
  waitUntil([] { return std::filesystem::exists("go") || !std::filesystem::exists("ready"); });
}

bool reportHasFinding() {
  std::ifstream file(std::getenv("VK_CLASP_REPORT_FILE"));
  return std::string(std::istreambuf_iterator(file), {}).contains(R"("event":"finding")");
}

void shareBuffer(Scenario& s) {
  Operation& operation = s.use();
  const VkDeviceSize room = 1 << 16;
  operation.objects.emplace(s.device, 3 * room, kit::kAnyUse);
  operation.info.dstImplicitData = operation.objects->address;
  operation.info.scratchData = operation.objects->address + room;
  operation.info.dstAddressesArray.deviceAddress = operation.objects->address + 2 * room;
}

void createEmptyBuffer(const kit::Device& device) {
  const VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                   .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  VkBuffer buffer = VK_NULL_HANDLE;
  vkCreateBuffer(device.handle, &info, nullptr, &buffer);
  vkDestroyBuffer(device.handle, buffer, nullptr);
}

/// Makes a mistake for Khronos' layer to find, on an instance with no extensions.
void useBareInstance() {
  const VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
  VkInstance instance = VK_NULL_HANDLE;
  kit::check(vkCreateInstance(&info, nullptr, &instance));
  uint32_t count = 1;
  VkPhysicalDevice physical = VK_NULL_HANDLE;
  vkEnumeratePhysicalDevices(instance, &count, &physical);
  VkImageFormatProperties properties;
  vkGetPhysicalDeviceImageFormatProperties(physical, VK_FORMAT_R8_UNORM, VK_IMAGE_TYPE_2D, {}, 0, 0, &properties);
  vkDestroyInstance(instance, nullptr);
}

void leakFence(const kit::Device& device) {
  Fence fence(device);
  fence.handle = VK_NULL_HANDLE;
}

std::map<std::string, std::function<void()>> stepsOf(Scenario& s) {
  return {
      {"listen", [&] { s.listen([] { return false; }); }},
      {"listen-and-skip", [&] { s.listen([] { return true; }); }},
      {"listen-and-exit", [&] { s.listen(exitAndDestroy); }},
      {"listen-and-throw", [&] { s.listen([]() -> bool { throw std::runtime_error("boom"); }); }},
      {"listen-and-throw-int", [&] { s.listen([]() -> bool { throw 7; }); }},
      {"listen-and-lock", [&] { s.listen(takeProgramLock); }},
      {"stop-listening", [&] { s.messenger.reset(); }},
      {"lock", [] { programLock.lock(); }},

      {"query", [&] { s.use(); }},
      {"host-fault", [&] { s.use().info.sType = {}; }},
      {"device-fault", [&] { s.use().record<ClusterRecord>(0).clusterID = UINT32_MAX; }},
      {"second-device-fault", [&] { s.use().record<ClusterRecord>(1).clusterFlags = 8; }},
      {"khronos-fault", [&] { createEmptyBuffer(s.device); }},
      {"bare-instance", useBareInstance},
      {"leak-a-fence", [&] { leakFence(s.device); }},
      {"share-a-buffer", [&] { shareBuffer(s); }},
      {"indirect", [&] { std::ranges::for_each(kMembers, [&](Member member) { s.use().makeIndirect(member); }); }},
      {"second-device", [&] { const kit::Device idle(s.instance, {}); }},

      {"record", [&] { s.record(); }},
      {"submit", [&] { kit::check(s.commands.submit()); }},
      {"submit-blocked", [&] { s.timeline.submit(s.commands, 1); }},
      {"unblock", [&] { s.timeline.signal(1); }},
      {"wait", [&] { kit::check(vkDeviceWaitIdle(s.device.handle)); }},
      {"build", [&] { s.record().submitAndWait(); }},
      {"2000-frames",
       [&] {
         for (int i = 0; i < 2000; ++i) s.submitAndWait();
       }},

      {"await-finding", [] { waitUntil(reportHasFinding); }},
      {"await-go", awaitGo},
      {"exit", [] { std::exit(0); }},
      {"say", [] { std::print("step\n"); }},
      {"_exit", [] { _exit(0); }},
      {"crash", [] { std::raise(SIGKILL); }},
  };
}

}  // namespace
}  // namespace clasp::test

/// A word with = in it is a setting, given through the API.
int main(int argc, char** argv) try {
  using namespace clasp::test;
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  SettingValues settings;
  std::vector<std::string> names;
  for (const std::string word : std::span(argv + 1, argv + argc)) {
    const size_t equals = word.find('=');
    if (equals == std::string::npos) names.push_back(word);
    if (equals != std::string::npos) settings[word.substr(0, equals)] = word.substr(equals + 1);
  }
  scenario = new Scenario(settings);
  const auto steps = stepsOf(*scenario);
  for (const std::string& name : names) steps.at(name)();
  delete scenario;
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "clasp-scenario: %s\n", error.what());
  return 1;
}
