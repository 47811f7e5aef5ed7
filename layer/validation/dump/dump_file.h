#pragma once

#include <nlohmann/json.hpp>

#include <filesystem>
#include <fstream>
#include <span>

#include "validation/dump/protocol.h"
#include "validation/report/message.h"

namespace clasp::validation {

using Json = nlohmann::ordered_json;

/// One execution's JSON Lines. Each function throws std::system_error if it cannot write.
class DumpFile {
 public:
  DumpFile(std::filesystem::path stem, const Capture& captured, std::span<const std::byte> bytes, const Site& site);

  /// Adds the members that every build has.
  void writeHeader(const Json& own);
  void write(const Json& line);
  /// Another file of the same execution.
  void writeBeside(const char* extension, const std::function<void(std::ostream&)>& fill) const;
  /// Returns its path.
  std::filesystem::path close();

  Json address(uint64_t value) const;

  const Capture& capture;
  const std::span<const std::byte> data;
  /// For the feature to set: the records that lack their triangles or references.
  size_t contentsCut = 0;

 private:
  std::filesystem::path pathFor(const char* extension) const { return std::filesystem::path(stem_).concat(extension); }

  std::filesystem::path stem_;
  const Site& site_;
  std::ofstream lines_;
};

}  // namespace clasp::validation
