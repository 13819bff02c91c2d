// Runs `zfs list` on one host.
#pragma once

#include <functional>
#include <string>

#include <absl/status/statusor.h>

#include "common/config/sources.h"
#include "services/ingest/storage/zfs.h"

namespace daybook::ingest {

// Lists the datasets down to `depth` below the pools: here if `host` is empty, otherwise over ssh,
// which never prompts and refuses a host whose key it does not know.
absl::StatusOr<Datasets> ListDatasets(const StorageConfig& config, const std::string& host,
                                      int depth, const std::function<bool()>& cancelled);

}  // namespace daybook::ingest
