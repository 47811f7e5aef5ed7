#include <link.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "base/os/os.h"

namespace clasp::os {
namespace {

struct Span {
  uintptr_t begin = 0;
  uintptr_t end = 0;
  bool holds(uintptr_t address, size_t size) const {
    return address >= begin && address < end && size <= end - address;
  }
};

[[gnu::noinline]] Span findThreadStack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {1, 1};
  void* base = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &base, &size);
  pthread_attr_destroy(&attributes);
  return {reinterpret_cast<uintptr_t>(base), reinterpret_cast<uintptr_t>(base) + size};
}

/// The frames of our callers are mapped. A fiber's stack is outside the thread's, and so is not trusted.
bool isInCallerFrames(uintptr_t address, size_t size) {
  thread_local Span threadStack;
  Span stack = threadStack;
  if (stack.end == 0) stack = threadStack = findThreadStack();
  const auto frame = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  return stack.holds(frame, 1) && Span{frame, stack.end}.holds(address, size);
}

/// start_brk is field 47 of /proc/self/stat. Field 2, the name, may itself hold spaces and parentheses.
uintptr_t findHeapStart() {
  std::array<char, 2048> text{};
  if (FILE* file = std::fopen("/proc/self/stat", "re")) {
    text.at(std::fread(text.data(), 1, text.size() - 1, file)) = '\0';
    std::fclose(file);
  }
  const char* field = std::strrchr(text.data(), ')');
  for (int number = 2; field != nullptr && number < 47; ++number) field = std::strchr(field + 1, ' ');
  const uintptr_t start = field != nullptr ? std::strtoull(field, nullptr, 10) : 0;
  return start != 0 ? start : UINTPTR_MAX;
}

/// The executable's segments and the heap below the program break: memory that munmap never takes away.
struct PermanentMemory {
  std::array<Span, 8> readable;
  std::array<Span, 8> writable;
  uintptr_t heapStart = findHeapStart();

  PermanentMemory() { dl_iterate_phdr(addExecutable, this); }

  static int addExecutable(dl_phdr_info* image, size_t /*size*/, void* context) {
    auto& self = *static_cast<PermanentMemory*>(context);
    size_t count = 0;
    uintptr_t readOnlyEnd = 0;
    for (size_t i = 0; i < image->dlpi_phnum; ++i) {
      const auto& header = image->dlpi_phdr[i];
      const Span span{image->dlpi_addr + header.p_vaddr, image->dlpi_addr + header.p_vaddr + header.p_memsz};
      if (header.p_type == PT_GNU_RELRO) readOnlyEnd = span.end;
      if (header.p_type != PT_LOAD || (header.p_flags & PF_R) == 0 || count == self.readable.size()) continue;
      if ((header.p_flags & PF_W) != 0) self.writable[count] = span;
      self.readable[count++] = span;
    }
    for (Span& span : self.writable) span.begin = std::max(span.begin, readOnlyEnd);
    return 1;  // The executable is always first.
  }

  bool holds(uintptr_t address, size_t size, bool write) const {
    // sbrk(0) returns libc's cached value.
    if (Span{heapStart, reinterpret_cast<uintptr_t>(sbrk(0))}.holds(address, size)) return true;
    const auto& spans = write ? writable : readable;
    return std::any_of(spans.begin(), spans.end(), [&](const Span& span) { return span.holds(address, size); });
  }
};

/// Asks the kernel to touch one word. Neither call changes anything, and container sandboxes allow both.
bool kernelCanAccess(uintptr_t word, bool write) {
  const int savedErrno = errno;
  constexpr long kInvalidHow = -1;
  uint32_t unused = 0;
  // rt_sigprocmask reads its set before it rejects `how`. FUTEX_WAKE_OP ors 0 into the word.
  const long result = write ? syscall(SYS_futex, &unused, FUTEX_WAKE_OP_PRIVATE, 0, 0L, word,
                                      FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_LT, 0))
                            : syscall(SYS_rt_sigprocmask, kInvalidHow, word, nullptr, sizeof(uint64_t));
  const bool faulted = result == -1 && errno == EFAULT;
  errno = savedErrno;
  return !faulted;
}

[[gnu::noinline]] bool isAccessibleOffStack(uintptr_t address, size_t size, bool write) {
  constexpr uintptr_t kPage = 4096;
  if (address < kPage || size > UINTPTR_MAX - address) return false;
  static const PermanentMemory permanent;
  if (permanent.holds(address, size, write)) return true;
  for (uintptr_t word = address & ~uintptr_t{7}; word < address + size; word = (word / kPage + 1) * kPage) {
    if (!kernelCanAccess(word, write)) return false;
  }
  return true;
}

}  // namespace

bool isReadable(const void* pointer, size_t size) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  return isInCallerFrames(address, size) || isAccessibleOffStack(address, size, false);
}

bool isWritable(const void* pointer, size_t size) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  return isInCallerFrames(address, size) || isAccessibleOffStack(address, size, true);
}

}  // namespace clasp::os
