#pragma once

#include "gpu/injection.h"
#include "validation/device/protocol.h"
#include "validation/state/validated_command_buffer.h"

namespace clasp::validation {

/// Gathers everything that one command's checks need. Any step may throw, and until commit() nothing is recorded.
class Recorder {
 public:
  Recorder(ValidatedCommandBuffer& buffer, const Operation& operation);

  /// Sets `part` of the command to an address in scratch memory, at commit().
  void reserve(uint64_t Command::* part, VkDeviceSize bytes);
  void commit(const char* name, uint32_t infoIndex, uint32_t hostFindings);

  VkDeviceAddress argumentAddress() const { return argumentAddress_; }

  Command command;
  PassPlan before;
  PassPlan after;

 private:
  Recorder(ValidatedCommandBuffer& buffer, const Operation& operation, const GpuBlock& arguments);

  ValidatedCommandBuffer& buffer_;
  /// As the program gave it. The command's copy has the strides of the layer's stand-in arrays.
  const Operation& operation_;
  Command* arguments_;
  VkDeviceAddress argumentAddress_;
  VkDeviceSize scratchBytes_;
};

}  // namespace clasp::validation
