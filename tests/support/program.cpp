#include "support/program.h"

namespace clasp::test {
namespace {

SettingValues withTestDefaults(SettingValues settings) {
  settings.insert({{"device_memory_budget", "32"}, {"enable_message_limit", "false"}});
  std::erase_if(settings, [](const auto& setting) { return setting.second.empty(); });
  return settings;
}

/// Wine has no build of Khronos' layer.
std::vector<const char*> available(std::vector<const char*> layers) {
#ifdef _WIN32
  std::erase(layers, std::string_view(kKhronos));
#endif
  return layers;
}

Script* scripted(Script& script, const Choices& choices) {
  if (choices.script) choices.script(script);
  return &script;
}

}  // namespace

Host::Host(const Choices& choices)
    : settings_(withTestDefaults(choices.settings), choices.simulator, scripted(script, choices)),
      chained_(kit::Messenger::describe(inbox.callback)),
      instance(available(choices.layers), settings_.chain(&chained_)),
      messenger_(instance, inbox.callback, VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT) {}

Messages Program::query(const InputInfo* input, Sizes* sizes) {
  KIT_COMMAND(device, vkGetClusterAccelerationStructureBuildSizesNV)(device.handle, input, sizes);
  return take();
}

Messages Program::query(const Operation& operation) {
  Sizes sizes = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
  return query(&operation.info.input, &sizes);
}

Messages Program::record(const Operation& operation) {
  commands.begin();
  commands.build(operation.info);
  commands.end();
  return take();
}

Messages Program::run(const Operation& operation) {
  return run([&] { commands.build(operation.info); });
}

Messages Program::run(const std::function<void()>& work) {
  commands.begin();
  work();
  commands.finish();
  return take();
}

Messages Program::resubmit() {
  kit::check(commands.submit());
  kit::check(vkQueueWaitIdle(device.queues[0]));
  return take();
}

}  // namespace clasp::test
