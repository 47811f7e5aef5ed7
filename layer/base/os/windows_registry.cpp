// Vulkan's keys in the registry. Each value's name is a path, and its data is 0 if the file is in use.
#include <algorithm>
#include <memory>

#include "base/os/manifests.h"
#include "base/os/windows_api.h"

namespace clasp::os {
namespace {

namespace fs = std::filesystem;

std::wstring keyOf(const wchar_t* name) { return std::wstring(L"Software\\Khronos\\Vulkan\\") + name; }

std::wstring keyOf(LayerKind kind) {
  return keyOf(kind == LayerKind::kExplicit ? L"ExplicitLayers" : L"ImplicitLayers");
}

/// The loader reads only the machine's keys in an elevated process, and no other process may write to those.
HKEY ownHive() { return isElevated() ? HKEY_LOCAL_MACHINE : HKEY_CURRENT_USER; }

std::vector<fs::path> filesInUse(HKEY hive, const std::wstring& keyName) {
  HKEY key = nullptr;
  if (RegOpenKeyExW(hive, keyName.c_str(), 0, KEY_READ, &key) != ERROR_SUCCESS) return {};
  const std::unique_ptr<std::remove_pointer_t<HKEY>, decltype(&RegCloseKey)> closing(key, RegCloseKey);
  std::vector<fs::path> files;
  std::wstring name(16384, L'\0');
  LSTATUS status = ERROR_SUCCESS;
  for (DWORD index = 0; status == ERROR_SUCCESS || status == ERROR_MORE_DATA; ++index) {
    auto length = static_cast<DWORD>(name.size());
    DWORD type = 0;
    DWORD data = 0;
    DWORD size = sizeof data;
    status = RegEnumValueW(key, index, name.data(), &length, nullptr, &type, reinterpret_cast<BYTE*>(&data), &size);
    if (status == ERROR_SUCCESS && type == REG_DWORD && data == 0) files.emplace_back(name.substr(0, length));
  }
  return files;
}

fs::path registeredSettingsFile(HKEY hive) {
  std::error_code absent;
  for (const fs::path& path : filesInUse(hive, keyOf(L"Settings"))) {
    if (is_regular_file(path, absent)) return path;
  }
  return {};
}

/// The loader reads the registry in the ANSI code page and opens files in UTF-8, which agree only on ASCII.
fs::path withAsciiFolder(const fs::path& file) {
  const std::wstring folder = file.parent_path().wstring();
  if (std::ranges::all_of(folder, [](wchar_t character) { return character < 128; })) return file;
  std::wstring brief(32768, L'\0');
  brief.resize(GetShortPathNameW(folder.c_str(), brief.data(), static_cast<DWORD>(brief.size())));
  if (brief.empty() || std::ranges::any_of(brief, [](wchar_t character) { return character >= 128; })) {
    throw std::runtime_error("the Vulkan loader reads only ASCII paths from the registry, and " + toUtf8(folder) +
                             " has no short name in ASCII. Move Clasp to another folder");
  }
  return brief / file.filename();
}

void require(LSTATUS status) {
  if (status == ERROR_SUCCESS) return;
  throw std::system_error(static_cast<int>(status), std::system_category(), "cannot change the registry");
}

}  // namespace

/// By its integrity level, as the loader decides it.
bool isElevated() {
  HANDLE token = nullptr;
  if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token)) return false;
  struct {
    TOKEN_MANDATORY_LABEL label;
    BYTE room[SECURITY_MAX_SID_SIZE];
  } level = {};
  DWORD size = 0;
  const bool known = GetTokenInformation(token, TokenIntegrityLevel, &level, sizeof level, &size);
  CloseHandle(token);
  const PSID sid = level.label.Label.Sid;
  return known && *GetSidSubAuthority(sid, *GetSidSubAuthorityCount(sid) - 1U) >= SECURITY_MANDATORY_HIGH_RID;
}

fs::path vkconfigSettingsFile() {
  const fs::path path = registeredSettingsFile(HKEY_LOCAL_MACHINE);
  return !path.empty() || isElevated() ? path : registeredSettingsFile(HKEY_CURRENT_USER);
}

std::optional<fs::path> manifestFolder(LayerKind /*kind*/) { return std::nullopt; }

std::vector<fs::path> registeredManifests(LayerKind kind) { return filesInUse(ownHive(), keyOf(kind)); }

void registerManifest(LayerKind kind, const fs::path& manifest) {
  constexpr DWORD kInUse = 0;
  require(RegSetKeyValueW(ownHive(), keyOf(kind).c_str(), withAsciiFolder(manifest).make_preferred().c_str(), REG_DWORD,
                          &kInUse, sizeof kInUse));
}

void unregisterManifest(LayerKind kind, const fs::path& manifest) {
  require(RegDeleteKeyValueW(ownHive(), keyOf(kind).c_str(), manifest.c_str()));
}

}  // namespace clasp::os
