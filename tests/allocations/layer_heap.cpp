#include "allocations/layer_heap.h"

#include <execinfo.h>
#include <link.h>
#include <malloc.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <mutex>
#include <span>
#include <string_view>
#include <utility>

// NOLINTBEGIN(bugprone-reserved-identifier): glibc's own names for its allocator.
extern "C" void* __libc_memalign(size_t alignment, size_t size);
extern "C" void __libc_free(void* block);
// NOLINTEND(bugprone-reserved-identifier)

namespace clasp::test {
namespace {

#ifdef CLASP_SANITIZED
constexpr bool kSanitized = true;
#else
constexpr bool kSanitized = false;
#endif

thread_local LayerHeap* watcher = nullptr;

/// A fixed array, since the allocator cannot use itself. It is sorted, since every free in the process searches it.
struct {
  std::mutex mutex;
  std::array<void*, 1 << 14> blocks;
  size_t size;
} counted;

/// The code of a library that is never unloaded, so that it is looked for only until it is found.
struct Code {
  std::string_view library;
  uintptr_t start = 0;
  size_t size = 0;

  bool holds(void* address) {
    if (size == 0) dl_iterate_phdr(visit, this);
    return reinterpret_cast<uintptr_t>(address) - start < size;
  }

  static int visit(dl_phdr_info* loaded, size_t /*size*/, void* context) {
    Code& code = *static_cast<Code*>(context);
    if (!std::string_view(loaded->dlpi_name).contains(code.library)) return 0;
    for (const auto& segment : std::span(loaded->dlpi_phdr, loaded->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
      code.start = loaded->dlpi_addr + segment.p_vaddr;
      code.size = segment.p_memsz;
    }
    return 1;
  }
};

/// A shared standard library allocates on its caller's behalf.
bool isCalledByLayer(void* caller) {
  thread_local Code layer = {"clasp_validation.so"};
  thread_local Code runtime = {"libstdc++.so"};
  if (kSanitized && runtime.holds(caller)) {
    std::array<void*, 16> frames{};
    backtrace(frames.data(), frames.size());
    for (auto* frame = std::ranges::find(frames, caller); frame != frames.end() && runtime.holds(caller); ++frame) {
      caller = *frame;
    }
  }
  return layer.holds(caller);
}

void remember(void* block) {
  const std::lock_guard lock(counted.mutex);
  if (counted.size == counted.blocks.size()) std::abort();
  void** const end = counted.blocks.data() + counted.size++;
  void** const place = std::lower_bound(counted.blocks.data(), end, block);
  std::copy_backward(place, end, end + 1);
  *place = block;
}

void forget(void* block) {
  const std::lock_guard lock(counted.mutex);
  void** const end = counted.blocks.data() + counted.size;
  void** const place = std::lower_bound(counted.blocks.data(), end, block);
  if (place == end || *place != block) return;
  std::copy(place + 1, end, place);
  --counted.size;
}

/// Null for the allocation that is to fail. It calls the allocator itself, since a leak's trace is only four frames.
void* allocate(void* caller, size_t size, size_t alignment = alignof(std::max_align_t)) {
  const bool counts = watcher != nullptr && isCalledByLayer(caller);
  if (counts && ++watcher->allocations == watcher->failing) return nullptr;
  void* const block = kSanitized ? memalign(alignment, size) : __libc_memalign(alignment, size);
  if (counts) remember(block);
  return block;
}

void release(void* block) noexcept {
  forget(block);
#ifdef CLASP_SANITIZED
  std::free(block);
#else
  __libc_free(block);
#endif
}

}  // namespace

LayerHeap::LayerHeap(int chosen) : failing(chosen) { watcher = this; }
LayerHeap::~LayerHeap() { watcher = nullptr; }
int LayerHeap::live() { return static_cast<int>(counted.size); }

}  // namespace clasp::test

#ifndef CLASP_SANITIZED

// The layer's operator new is in its own static runtime, out of reach, but that calls these.
extern "C" [[gnu::visibility("default")]] void* malloc(size_t size) noexcept {
  return clasp::test::allocate(__builtin_return_address(0), size);
}
extern "C" [[gnu::visibility("default")]] void* aligned_alloc(size_t alignment, size_t size) noexcept {
  return clasp::test::allocate(__builtin_return_address(0), size, alignment);
}
extern "C" [[gnu::visibility("default")]] int posix_memalign(void** block, size_t alignment, size_t size) noexcept {
  *block = clasp::test::allocate(__builtin_return_address(0), size, alignment);
  return *block != nullptr ? 0 : ENOMEM;
}
extern "C" [[gnu::visibility("default")]] void free(void* block) noexcept { clasp::test::release(block); }

#else

// A sanitizer owns malloc, but then the layer uses the shared runtime, whose operators can be replaced.
void* operator new(size_t size) {
  void* const block = clasp::test::allocate(__builtin_return_address(0), size);
  return block != nullptr ? block : throw std::bad_alloc();
}
void* operator new(size_t size, std::align_val_t alignment) {
  void* const block = clasp::test::allocate(__builtin_return_address(0), size, static_cast<size_t>(alignment));
  return block != nullptr ? block : throw std::bad_alloc();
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

#endif
