#pragma once

#include <span>

#include "scene.h"

/// One typical mistake, made in a correct scene before it is loaded.
struct Fault {
  const char* name;
  const char* description;
  void (*make)(Scene& scene);
};

std::span<const Fault> faults();
