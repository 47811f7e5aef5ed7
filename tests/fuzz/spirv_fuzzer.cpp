// The input is a module after its header. It passes through the ClusterIDNV rules and the simulator's rewriting.
#include <cstring>

#include "fuzz/fuzzed_device.h"
#include "kit/pipelines.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::vector<uint32_t> words = {0x07230203, 0x10400, 0, 64, 0};
  const size_t header = words.size();
  words.resize(header + size / 4);
  std::memcpy(words.data() + header, data, size / 4 * 4);
  const kit::ShaderModule module(clasp::test::FuzzedDevice::get().device, words);
  return 0;
}
