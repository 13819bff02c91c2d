// `run`, and its halves `collect` and `publish`, which differ only in the halves that they ask for.

#include "cli/pipeline/pipeline.h"
#include "cli/verb/verb.h"

namespace daybook::cli {
namespace {

template <Pipeline::Halves kHalves>
class PipelineVerb : public Verb {
 public:
  void Define(Flags& flags) override { pipeline_.Define(flags); }
  absl::Status Run() override { return pipeline_.Run(); }

 private:
  Pipeline pipeline_{kHalves};
};

const RegisterVerb<PipelineVerb<Pipeline::kBoth>> kRun(
    {"run", "Do a night's work: collect, then publish",
     "daybook run --config config --state state --repo git@example.org:cluster/data.git"});

const RegisterVerb<PipelineVerb<Pipeline::kCollect>> kCollect(
    {"collect", "Read the sources, and write a signed release to the outbox",
     "daybook collect --config config --state state --since 2025-01-01"});

const RegisterVerb<PipelineVerb<Pipeline::kPublish>> kPublish(
    {"publish", "Commit the outbox's newest release to git",
     "daybook publish --config config --state state --repo public"});

}  // namespace
}  // namespace daybook::cli
