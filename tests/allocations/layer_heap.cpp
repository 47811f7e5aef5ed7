#include "allocations/layer_heap.h"

#include <execinfo.h>
#include <link.h>
#include <malloc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>
#include <span>
#include <string_view>
#include <utility>

namespace clasp::test {
namespace {

thread_local LayerHeap* watcher = nullptr;

/// A fixed array, since the allocator cannot use itself.
struct {
  std::mutex mutex;
  std::array<void*, 1 << 14> blocks;
  size_t size;
} counted;

/// Empty for the executable. Unlike dladdr, this searches no symbol table.
std::string_view libraryAt(void* code) {
  std::pair<uintptr_t, std::string_view> search = {reinterpret_cast<uintptr_t>(code), "none"};
  const auto visit = [](dl_phdr_info* library, size_t /*size*/, void* context) {
    auto& [address, name] = *static_cast<decltype(search)*>(context);
    for (const auto& segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD || address - library->dlpi_addr - segment.p_vaddr >= segment.p_memsz) continue;
      name = library->dlpi_name;
      return 1;
    }
    return 0;
  };
  dl_iterate_phdr(visit, &search);
  return search.second;
}

/// The standard library allocates on its caller's behalf.
bool isCalledByLayer(void* caller) {
  const auto isRuntime = [](std::string_view name) { return name.find("libstdc++") != std::string_view::npos; };
  std::string_view library = libraryAt(caller);
  if (isRuntime(library)) {
    std::array<void*, 16> frames{};
    backtrace(frames.data(), frames.size());
    for (auto* frame = std::ranges::find(frames, caller); frame != frames.end() && isRuntime(library); ++frame) {
      library = libraryAt(*frame);
    }
  }
  return library.ends_with("clasp_validation.so");
}

void* allocate(size_t size, size_t alignment, void* caller) {
  LayerHeap* heap = watcher != nullptr && isCalledByLayer(caller) ? watcher : nullptr;
  void* block = nullptr;
  if (heap != nullptr && ++heap->allocations == heap->failing) throw std::bad_alloc();
  if (posix_memalign(&block, std::max(alignment, sizeof(void*)), size) != 0) throw std::bad_alloc();
  if (heap == nullptr) return block;
  const std::lock_guard lock(counted.mutex);
  return counted.blocks.at(counted.size++) = block;
}

void release(void* block) noexcept {
  {
    const std::lock_guard lock(counted.mutex);
    const auto blocks = std::span(counted.blocks).first(counted.size);
    if (const auto found = std::ranges::find(blocks, block); found != blocks.end()) *found = blocks[--counted.size];
  }
  std::free(block);
}

}  // namespace

LayerHeap::LayerHeap(int chosen) : failing(chosen) { watcher = this; }
LayerHeap::~LayerHeap() { watcher = nullptr; }
int LayerHeap::live() { return static_cast<int>(counted.size); }

}  // namespace clasp::test

void* operator new(size_t size) {
  return clasp::test::allocate(size, alignof(std::max_align_t), __builtin_return_address(0));
}
void* operator new(size_t size, std::align_val_t alignment) {
  return clasp::test::allocate(size, static_cast<size_t>(alignment), __builtin_return_address(0));
}
// A sanitizer has its own of these, whose blocks would not suit the deletes below.
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept { return std::malloc(size); }
void* operator new(size_t size, std::align_val_t alignment, const std::nothrow_t& /*tag*/) noexcept {
  return memalign(static_cast<size_t>(alignment), size);
}
void operator delete(void* block) noexcept { clasp::test::release(block); }
void operator delete(void* block, size_t /*size*/) noexcept { clasp::test::release(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { clasp::test::release(block); }
void operator delete(void* block, size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  clasp::test::release(block);
}
