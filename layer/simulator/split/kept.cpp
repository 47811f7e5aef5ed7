#include "simulator/split/kept.h"

#include <algorithm>

#include "simulator/split/update_templates.h"
#include "vk/vulkan_util.h"

namespace clasp::simulator {
namespace {

/// The arrays that the type of descriptor doesn't use may be junk.
void prepare(Kept& /*kept*/, VkWriteDescriptorSet& write) {
  const DescriptorData data = dataOf(write.descriptorType);
  if (data != DescriptorData::kImage) write.pImageInfo = nullptr;
  if (data != DescriptorData::kBuffer) write.pBufferInfo = nullptr;
  if (data != DescriptorData::kTexelView) write.pTexelBufferView = nullptr;
}

void prepare(Kept& kept, VkPushDescriptorSetWithTemplateInfo& info) {
  copyTemplateData(kept, info.descriptorUpdateTemplate, info.pData);
}

// NOLINTBEGIN(misc-no-recursion): as deep as the chain is long.
template <typename Structure>
const void* copyAs(Kept& kept, const VkBaseInStructure* link) {
  const auto* structure = reinterpret_cast<const Structure*>(link);
  deepen(kept, kept.copy(structure, 1).front());
  return structure;
}

}  // namespace

#include "replay_definitions.inc"

void* Kept::allocate(size_t bytes) {
  constexpr size_t kFirstChunkWords = 128;
  const size_t words = divideUp(bytes, sizeof(uint64_t));
  for (; chunk_ < chunks_.size() && used_ + words > chunks_[chunk_].size(); ++chunk_) used_ = 0;
  if (chunk_ == chunks_.size()) {
    chunks_.emplace_back(std::max(words, chunks_.empty() ? kFirstChunkWords : 2 * chunks_.back().size()));
  }
  return chunks_[chunk_].data() + std::exchange(used_, used_ + words);
}

void Kept::clear() noexcept {
  chunk_ = used_ = 0;
  held_.clear();
}

void Kept::copyChain(const void*& chain) {
  const auto* link = static_cast<const VkBaseInStructure*>(std::exchange(chain, nullptr));
  for (; link != nullptr && chain == nullptr; link = link->pNext) chain = copyOfLink(*this, link);
}
// NOLINTEND(misc-no-recursion)

void copyTemplateData(Kept& kept, VkDescriptorUpdateTemplate handle, const void*& data) {
  std::shared_ptr<const UpdateTemplate> known = kept.templates->find(handle);
  if (!known) return;
  kept.copy(data, known->dataBytes);
  kept.hold(std::move(known));
}

}  // namespace clasp::simulator
