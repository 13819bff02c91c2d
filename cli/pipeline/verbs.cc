// `run`, its halves `collect` and `publish`, and `retract`.

#include "cli/pipeline/pipeline.h"
#include "cli/verb/verb.h"

namespace daybook::cli {
namespace {

template <Pipeline::Task kTask>
struct PipelineVerb : Pipeline {
  PipelineVerb() : Pipeline(kTask) {}
};

const RegisterVerb<PipelineVerb<Pipeline::kRun>> kRun(
    {"run", "Do a night's work: collect, then publish",
     "daybook run --config config --state state --repo git@example.org:cluster/data.git"});

const RegisterVerb<PipelineVerb<Pipeline::kCollect>> kCollect(
    {"collect", "Read the sources, and write a signed release to the outbox",
     "daybook collect --config config --state state --since 2025-01-01"});

const RegisterVerb<PipelineVerb<Pipeline::kPublish>> kPublish(
    {"publish", "Commit the outbox's newest release to git",
     "daybook publish --config config --state state --repo public"});

const RegisterVerb<PipelineVerb<Pipeline::kRetract>> kRetract(
    {"retract", "Take back published days, which become unknown again",
     "daybook retract --config config --state state --since 2025-06-01 --until 2025-06-08"});

}  // namespace
}  // namespace daybook::cli
