#include "validation/engine/finding_poster.h"

#include "validation/engine/validated_device.h"

namespace clasp::validation {
namespace {

Finding toFinding(const DeviceFinding& found) {
  Finding finding = {found.fault % (1U << kFaultBits), std::to_array(found.values)};
  finding.more = found.more;
  const auto clusterId = found.clusterId != kNoRecord ? std::optional(found.clusterId) : std::nullopt;
  if (found.record != kNoRecord) finding.record = {found.record, found.recordAddress, clusterId};
  return finding;
}

}  // namespace

void FindingPoster::post(const DeviceFinding& found, const Execution* execution) {
  Site site = execution != nullptr ? execution->site() : device_.siteOf("vkQueueSubmit");
  if ((found.fault & kBuildDropped) != 0) site.consequence = "The build was dropped.";
  Finding finding = toFinding(found);
  if (execution == nullptr) return device_.reporter.post({&finding, 1}, site);

  const CheckedCommand& command = execution->command();
  if (const std::pair now(command.number, execution->number); std::exchange(current_, now) != now) endExecution();
  const uint32_t ticket = found.fault >> kFaultBits & kExcerptTickets;
  if (ticket != 0 && std::exchange(ticket_, ticket) != ticket) diagnose(ticket, command, site);
  const char* id = ruleOf(finding, site).id;
  finding.cause = causeOf(finding, ticket, command);
  finding.quiet = finding.cause != nullptr && !told_.insert(id).second;
  device_.reporter.post({&finding, 1}, site);
  if (faultInfo(finding.fault).fatal && command.kindBuilt != kKindNone && !device_.reporter.mutes(id)) {
    const Cause cause = finding.cause != nullptr ? *finding.cause : Cause{id, site.build};
    // A move of the wrong type was meant to write another kind.
    for (uint32_t kind = 0; kind < spoils_.size(); ++kind) {
      if (!spoils_.at(kind) && (kind == command.kindBuilt || finding.fault == kFaultMoveWrongType))
        spoils_.at(kind) = cause;
    }
  }
}

void FindingPoster::endExecution() {
  told_.clear();
  for (size_t kind = 0; kind < spoils_.size(); ++kind) {
    if (spoils_.at(kind)) spoilers_.at(kind) = std::exchange(spoils_.at(kind), std::nullopt);
  }
}

void FindingPoster::noteSpoilt(const CheckedCommand& command) {
  if (command.kindBuilt == kKindNone || device_.reporter.mutes(command.hostCause)) return;
  spoilers_.at(command.kindBuilt) = Cause{command.hostCause, command.title()};
}

void FindingPoster::diagnose(uint32_t ticket, const CheckedCommand& command, const Site& site) {
  misreading_.reset();
  // Records that hold the addresses of a faulty build's objects are bound to look like nonsense.
  if (command.listsObjects && spoilers_.at(command.kindRead)) return;
  const std::optional<Excerpt> excerpt = reader_.excerpt(ticket);
  if (!excerpt || command.kind->diagnose == nullptr) return;
  const std::optional<Finding> cause = command.kind->diagnose(device_, command, *excerpt);
  if (!cause) return;
  device_.reporter.post({&*cause, 1}, site);
  const char* id = ruleOf(*cause, site).id;
  if (!device_.reporter.mutes(id)) misreading_ = Cause{id, site.build};
}

const Cause* FindingPoster::causeOf(const Finding& finding, uint32_t ticket, const CheckedCommand& command) {
  if (ticket != 0 && misreading_) return &*misreading_;
  if (command.kindRead == kKindNone) return nullptr;
  const std::optional<Cause>& spoiler = spoilers_.at(command.kindRead);
  return spoiler && showsAbsence(finding) ? &*spoiler : nullptr;
}

/// An object that has died, or is of another kind, is a fault of its own.
bool FindingPoster::showsAbsence(const Finding& finding) const {
  const uint64_t state = finding.values[0] >> 8 & 0xFF;
  switch (faultInfo(finding.fault).absence) {
    case Absence::kByAddress: return !device_.ownerOf(finding.values[1], 0);
    case Absence::kByOccupant: return state == kFoundNothing || state == kFoundDropped;
    default: return false;
  }
}

}  // namespace clasp::validation
