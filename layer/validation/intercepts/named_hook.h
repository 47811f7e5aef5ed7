#pragma once

#include <algorithm>
#include <cstddef>

namespace clasp::validation {

/// A command's name as a template argument, so that one hook template can say which command it is.
template <size_t Length>
struct CommandName {
  // NOLINTNEXTLINE(google-explicit-constructor): it is written as a string literal.
  constexpr CommandName(const char (&name)[Length]) { std::copy_n(name, Length, text); }
  char text[Length]{};
};

}  // namespace clasp::validation

// NOLINTNEXTLINE(bugprone-macro-parentheses): `hook` is a template's name.
#define CLASP_NAMED_HOOK(name, hook) CLASP_HOOK_AS(name, hook<&DeviceDispatch::name, "vk" #name>)
