#pragma once

#include <cstring>
#include <format>

#include "kit/commands.h"
#include "support/builders.h"
#include "support/layer_settings.h"
#include "support/messages.h"

namespace clasp::test {

struct Choices {
  /// On top of a small memory budget and no duplicate limit. An empty value leaves the layer's default.
  SettingValues settings;
  SettingValues simulator;
  kit::DeviceOptions device;
  std::function<void(Script&)> script;
  std::vector<const char*> layers = {kValidation, kScriptedDriver, kSimulator, kKhronos};
};

/// For tests that repeat a great deal, or whose own calls are invalid in ways that are Khronos' business.
inline const std::vector<const char*> kWithoutKhronos = {kValidation, kScriptedDriver, kSimulator};

/// For rules that need nothing executed, and so no shader compiled.
inline Choices hostOnly(kit::DeviceOptions device = {}) {
  return {{{"device_checks", "false"}}, {{"execute_builds", "false"}}, std::move(device)};
}

/// An instance, with a messenger from its creation to its destruction.
class Host : kit::Pinned {
 public:
  explicit Host(const Choices& choices = {});
  Messages take() { return inbox.take(); }

  Script script;
  Inbox inbox;

 private:
  LayerSettings settings_;
  VkDebugUtilsMessengerCreateInfoEXT chained_;

 public:
  kit::Instance instance;

 private:
  kit::Messenger messenger_;
};

/// The device comes before the operations that are made on it, and goes after them.
struct HostWithDevice : Host {
  explicit HostWithDevice(const Choices& choices) : Host(choices), device(instance, choices.device) {}
  kit::Device device;
};

/// A Vulkan program under the layer. Each verb returns the messages that have arrived since the last one.
class Program : public HostWithDevice, public Builders {
 public:
  explicit Program(const Choices& choices = {}) : HostWithDevice(choices), Builders(device), commands(device) {}

  Messages query(const InputInfo* input, Sizes* sizes);
  Messages query(const Operation& operation);
  /// Records without submitting.
  Messages record(const Operation& operation);
  Messages run(const Operation& operation);
  /// `work` records into `commands`.
  Messages run(const std::function<void()>& work);
  /// Submits `commands` again, and waits.
  Messages resubmit();

  kit::Commands commands;
};

/// Gives a field another value until the end of the full expression or scope.
template <typename Field>
class [[nodiscard]] Change : kit::Pinned {
 public:
  Change(Field& field, std::type_identity_t<Field> value) : field_(field), before_(std::exchange(field, value)) {}
  ~Change() { field_ = before_; }

 private:
  Field& field_;
  Field before_;
};

/// Stores a value that the enum may not have.
template <typename Enum>
void setBits(Enum& field, uint32_t bits) {
  std::memcpy(&field, &bits, sizeof bits);
}

}  // namespace clasp::test
