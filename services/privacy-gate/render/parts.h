// What the sources of this folder share.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "common/json/writer.h"
#include "services/privacy-gate/render/files.h"

namespace daybook::gate {

inline constexpr double kBytesPerTib = 1024.0 * 1024 * 1024 * 1024;
inline constexpr double kHoursPerYear = 8760;

// An object with its `generated` key, and its bytes.
JsonWriter BeginFile(const Edition& edition);
std::string EndFile(JsonWriter& json);
// An empty text gives null.
void WriteText(JsonWriter& json, absl::string_view key, absl::string_view text);

// The models in the timeline, the prices, the inventory or the data.
std::set<std::string> ModelsInUse(const Edition& edition);
// The configured file systems that have a reading, largest first.
std::vector<std::pair<const Filesystem*, const v1::Filesystem*>> FilesystemsInUse(
    const Edition& edition);
bool HasStorage(const Edition& edition);
int64_t TotalGpus(const CapacityEntry& entry);

std::string RenderCapacity(const Edition& edition);
std::string RenderInventory(const Edition& edition);
std::string RenderPricing(const Edition& edition);
std::string RenderCarbon(const Edition& edition);
std::string RenderStorage(const Edition& edition);

std::string RenderIndex(const Edition& edition);
std::string RenderRecords(const Edition& edition);
std::string RenderGrowth(const Edition& edition);
std::string RenderDirectory(const Edition& edition);
std::string RenderWorkload(const Edition& edition);
std::string RenderPrediction(const Edition& edition);

std::string RenderSummary(const Edition& edition);

}  // namespace daybook::gate
