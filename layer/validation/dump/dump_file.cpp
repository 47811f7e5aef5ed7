#include "validation/dump/dump_file.h"

#include <format>
#include <ranges>

#include "base/os/os.h"

namespace clasp::validation {
namespace {

constexpr int kDumpVersion = 1;

Json namesOf(const std::vector<Label>& labels) {
  Json names = Json::array();
  for (const Label& label : labels | std::views::reverse) names.push_back(label.name);
  return names;
}

void finish(std::ofstream& out, const std::filesystem::path& path) {
  out.close();
  if (!out) throw std::system_error(errno, std::generic_category(), os::toUtf8(path));
}

}  // namespace

DumpFile::DumpFile(std::filesystem::path stem, const Capture& captured, std::span<const std::byte> bytes,
                   const Site& site)
    : capture(captured),
      data(bytes),
      stem_(std::move(stem)),
      site_(site),
      lines_(pathFor(".jsonl"), std::ios::binary) {}

void DumpFile::writeHeader(const Json& own) {
  Json line = {{"version", kDumpVersion},
               {"event", "build"},
               {"command", site_.command},
               {"build", capture.number},
               {"execution", capture.execution},
               {"labels", namesOf(site_.labels)},
               {"queue_labels", namesOf(site_.queueLabels)},
               {"finished", capture.state == kHasOutputs},
               {"count", capture.count},
               {"records_unreadable", capture.count - capture.readable},
               {"records_cut", capture.readable - capture.records}};
  line.update(own);
  write(line);
}

/// Names and labels are the program's own bytes, and need not be UTF-8.
void DumpFile::write(const Json& line) { lines_ << line.dump(-1, ' ', false, Json::error_handler_t::replace) << '\n'; }

void DumpFile::writeBeside(const char* extension, const std::function<void(std::ostream&)>& fill) const {
  std::ofstream out(pathFor(extension), std::ios::binary);
  fill(out);
  finish(out, pathFor(extension));
}

std::filesystem::path DumpFile::close() {
  finish(lines_, pathFor(".jsonl"));
  return pathFor(".jsonl");
}

Json DumpFile::address(uint64_t value) const {
  if (value == 0) return nullptr;
  Json place = {{"address", std::format("{:#x}", value)}, {"buffer", nullptr}};
  const std::optional<AddressOwner> owner = site_.directory->ownerOf(value, 0);
  if (!owner) return place;
  place["buffer"] = owner->buffer.name.empty() ? describe(owner->buffer) : owner->buffer.name;
  place["offset"] = owner->offset;
  if (owner->state != AddressOwner::kLive) place["released"] = true;
  return place;
}

}  // namespace clasp::validation
