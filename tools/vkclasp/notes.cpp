#include "notes.h"

#include <fstream>

#include "base/run_notes.h"

namespace clasp::runner {

void askForNotes(const Run& run) { os::setEnvironment(notes::kVariable, os::toUtf8(run.folder / "notes")); }

Notes readNotes(const Run& run) {
  Notes read;
  std::ifstream file(run.folder / "notes", std::ios::binary);
  for (std::string kind, text; std::getline(file, kind, ' ') && std::getline(file, text);) {
    if (kind == notes::kLacks) read.lacking.insert(text);
    if (kind == notes::kPretence) read.pretences.insert(text);
    if (kind == notes::kEnded) read.endedAfter = text;
  }
  return read;
}

}  // namespace clasp::runner
