// Bytes read and written each day.
#pragma once

#include "services/ingest/prometheus/client.h"
#include "services/ingest/prometheus/daily.h"

namespace daybook::ingest {

// Whether the source is on and has a query.
bool ReadsStorageIo(const PrometheusConfig& config);

// Sums each query's series and integrates them over each day. The value at a step stands for the
// step before it, as that of rate() does; a step without one adds no bytes and no coverage.
// The state is ok when every query has data for the last day and none failed.
v1::SourceState ReadStorageIo(Prometheus& prometheus, const Days& days, ReadingsByDate& readings,
                              Reporter& reporter);

}  // namespace daybook::ingest
