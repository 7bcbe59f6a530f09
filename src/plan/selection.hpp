#pragma once

#include "plan/suite.hpp"

namespace paceline {

// The target of a model that is already a module, to which no compiler flag applies.
inline constexpr const char* k_prebuilt = "prebuilt";

// A case must match one entry of each list that is not empty.
struct Selection {
  Strings presets;
  Strings models;
  Strings targets;
  Strings devices;
  Strings filters; // globs on the id
};

// The selected cases of a suite, each with `extra` on top of its flags.
Result<std::vector<Case>> make_cases(const Suite& suite, const Selection& selection, const Flags& extra);

// The devices of the cases that `selection` matches when its `devices` are ignored.
Strings devices_in(const Suite& suite, Selection selection);
Strings devices_in(const std::vector<Case>& cases, Selection selection);

// As make_cases(), for cases that exist already.
Result<std::vector<Case>> select_cases(std::vector<Case> cases, const std::vector<Preset>& presets,
                                       const Selection& selection);

} // namespace paceline
