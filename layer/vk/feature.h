#pragma once

#include "vk/loader.h"

namespace clasp {

/// The base of a feature `Self` on devices of the class `Host`. Its constructor hooks commands and subscribes to
/// events.
///
/// Hooks on one command form a chain, in which the feature that started last sees the call first. A hook passes the
/// call on through `next`. What a feature calls for its own purposes goes through `device.vk`, past all the others.
template <typename Self, typename Host>
class Feature : public FeatureBase {
 public:
  using ThisFeature = Self;

  /// Only for hooks that this feature installed.
  static Self& of(const Device& host) { return *host.features.find<Self>(); }
  static Self& of(const void* dispatchable) { return of(Device::of(dispatchable)); }

  Host& device;
  DeviceDispatch next;

 protected:
  void intercept(std::initializer_list<Hook> hooks) { device.intercept(hooks, next); }

 private:
  friend Self;
  explicit Feature(Host& host) : device(host) {}
};

}  // namespace clasp
