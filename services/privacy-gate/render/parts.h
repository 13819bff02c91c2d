// What the sources of this folder share.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "format/schema/writer.h"
#include "services/privacy-gate/render/files.h"

namespace daybook::gate {

// The models in the timeline, the prices, the inventory or the data.
std::set<std::string> ModelsInUse(const ReleaseContent& content);
// The configured file systems that have a reading, largest first.
std::vector<std::pair<const Filesystem*, const v1::Filesystem*>> FilesystemsInUse(
    const ReleaseContent& content);
bool HasStorage(const ReleaseContent& content);
int64_t TotalGpus(const CapacityEntry& entry);

// Each writes the keys that follow `generated`.
void WriteCapacity(const ReleaseContent& content, FileWriter& file);
void WriteInventory(const ReleaseContent& content, FileWriter& file);
void WritePricing(const ReleaseContent& content, FileWriter& file);
void WriteCarbon(const ReleaseContent& content, FileWriter& file);
void WriteStorage(const ReleaseContent& content, FileWriter& file);

void WriteIndex(const ReleaseContent& content, FileWriter& file);
void WriteRecords(const ReleaseContent& content, FileWriter& file);
void WriteGrowth(const ReleaseContent& content, FileWriter& file);
void WriteDirectory(const ReleaseContent& content, FileWriter& file);
void WriteWorkload(const ReleaseContent& content, FileWriter& file);
void WritePrediction(const ReleaseContent& content, FileWriter& file);

void WriteSummary(const ReleaseContent& content, FileWriter& file);

}  // namespace daybook::gate
