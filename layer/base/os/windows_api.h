// What the files for Windows share.
#pragma once

#define WIN32_LEAN_AND_MEAN
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include "base/os/os.h"

namespace clasp::os {

inline std::error_code lastError() { return {static_cast<int>(GetLastError()), std::system_category()}; }

inline std::wstring widen(std::string_view text) { return pathFromUtf8(text).wstring(); }

}  // namespace clasp::os
