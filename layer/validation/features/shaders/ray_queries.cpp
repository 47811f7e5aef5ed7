#include "validation/features/shaders/ray_queries.h"

#include <map>
#include <set>
#include <string_view>

#include "base/spirv.h"

namespace clasp::validation {

std::vector<std::string> entryPointsThatQuery(std::span<const uint32_t> module) {
  std::vector<spirv::Instruction> entryPoints;
  std::multimap<uint32_t, uint32_t> callers;
  std::vector<uint32_t> unvisited;
  uint32_t function = 0;
  spirv::forEachInstruction(module, [&](const spirv::Instruction& instruction) {
    switch (instruction.op()) {
      case spv::Op::OpEntryPoint: entryPoints.push_back(instruction); break;
      case spv::Op::OpFunction: function = instruction[2]; break;
      case spv::Op::OpFunctionCall: callers.emplace(instruction[3], function); break;
      case spv::Op::OpRayQueryInitializeKHR: unvisited.push_back(function); break;
      default: break;
    }
  });

  std::set<uint32_t> querying;
  while (!unvisited.empty()) {
    const uint32_t callee = unvisited.back();
    unvisited.pop_back();
    if (!querying.insert(callee).second) continue;
    for (auto [call, end] = callers.equal_range(callee); call != end; ++call) unvisited.push_back(call->second);
  }

  std::vector<std::string> names;
  for (const spirv::Instruction& entryPoint : entryPoints) {
    if (entryPoint.words.size() <= 3 || !querying.contains(entryPoint[2])) continue;
    const auto words = entryPoint.words.subspan(3);
    const std::string_view rest(reinterpret_cast<const char*>(words.data()), words.size_bytes());
    names.emplace_back(rest.substr(0, rest.find('\0')));
  }
  return names;
}

}  // namespace clasp::validation
