#include <cstdlib>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "cli/predict/advice/advice.h"
#include "cli/predict/answer.h"
#include "cli/verb/console.h"
#include "cli/verb/verb.h"
#include "common/base/status.h"
#include "common/prediction/model_file.h"

namespace daybook::cli {
namespace {

const char* HelpFor(const SbatchOption& option) {
  if (option.effect == SbatchOption::Effect::kCounted) return "As for sbatch";
  return option.effect == SbatchOption::Effect::kNone ? "Accepted, with no effect"
                                                      : "Accepted, but not counted in the wait";
}

absl::StatusOr<prediction::Model> ReadModel(const Path& folder) {
  const Path file = folder / prediction::kModelFileName;
  const absl::StatusOr<std::string> text = ReadFile(file);
  if (absl::IsNotFound(text.status())) {
    return Failure("there is no model at ", file.string(),
                   "; the nightly run writes it when "
                   "prediction.enabled is set and there is enough history");
  }
  RETURN_IF_ERROR(text.status());
  absl::StatusOr<prediction::Model> model = prediction::ParseModel(*text);
  if (!model.ok()) return At(file.string(), model.status());
  return model;
}

class Predict : public Verb {
 public:
  void Define(Flags& flags) override {
    flags.Add("SCRIPT", script_,
              "A batch script, whose #SBATCH lines are read; flags override them");
    flags.Add("--model", model_, "The folder that the nightly run writes the model to")
        .Value("DIR")
        .Environment("DAYBOOK_MODEL");
    flags.Add("--config", config_, "Without --model, the configuration that names that folder")
        .Value("DIR")
        .Environment("DAYBOOK_CONFIG");
    flags.Add("--confidence", confidence_, "0.8, 0.9 or 0.95; by default the operators' choice");
    flags.Add("--json", json_, "Print JSON");
    for (const SbatchOption& option : SbatchOptions()) {
      const std::string letter = option.letter != 0 ? std::string{'-', option.letter, ','} : "";
      const std::string name = absl::StrCat(letter, "--", option.name);
      if (option.value == nullptr) {
        flags.Add(name, switches_[option.name], HelpFor(option));
      } else {
        flags.Add(name, values_[option.name], HelpFor(option)).Value(option.value);
      }
    }
  }

  absl::Status Run() override {
    Console console;
    ASSIGN_OR_RETURN(const Settings settings, GatherSettings(console));
    ASSIGN_OR_RETURN(const JobShape shape, ShapeOf(settings));
    RETURN_IF_ERROR(ReadConfig());
    ASSIGN_OR_RETURN(const prediction::Model model, ReadModel(model_));
    ASSIGN_OR_RETURN(const prediction::Calibration calibration,
                     UsableCalibration(model, confidence_, Now()));
    ASSIGN_OR_RETURN(ClusterView view, AskSlurm(programs_, !shape.partitions.empty(), console));
    ASSIGN_OR_RETURN(const Advice advice, Advise(model, calibration, shape, std::move(view)));
    return Print(json_ ? AnswerJson(advice, model) : AnswerText(advice));
  }

 private:
  // As with sbatch, flags override variables, which override the script.
  absl::StatusOr<Settings> GatherSettings(Reporter& reporter) {
    Settings settings;
    if (!script_.empty()) {
      ASSIGN_OR_RETURN(ingest::LineReader lines, ingest::LineReader::Open(script_));
      ASSIGN_OR_RETURN(settings, ReadBatchScript(lines, reporter));
    }
    for (const SbatchOption& option : SbatchOptions()) {
      const char* variable = option.variable != nullptr ? std::getenv(option.variable) : nullptr;
      if (variable != nullptr && *variable != '\0')
        settings[option.name] = {variable, option.variable};
      const std::vector<std::string>& values = values_[option.name];
      if (!values.empty() || switches_[option.name]) {
        settings[option.name] = {values.empty() ? "" : values.back(),
                                 absl::StrCat("--", option.name)};
      }
    }
    return settings;
  }

  absl::Status ReadConfig() {
    if (!model_.empty()) return absl::OkStatus();
    if (!Exists(config_)) {
      return UsageError(
          "where is the model? Give its folder with --model or DAYBOOK_MODEL; the "
          "cluster's operators set it as prediction.model_dir");
    }
    ASSIGN_OR_RETURN(const Config config, LoadConfig(config_));
    if (!config.prediction.enabled) {
      return Failure("prediction is switched off; set prediction.enabled in sources.yaml");
    }
    model_ = config.prediction.model_dir;
    const Path folder = Path(config.slurm.sinfo_bin).parent_path();
    programs_ = {config.slurm.sinfo_bin, folder / "squeue", config.slurm.sacct_bin,
                 folder / "scontrol"};
    return absl::OkStatus();
  }

  std::string script_;
  std::string model_;
  std::string config_ = "config";
  double confidence_ = 0;
  bool json_ = false;
  std::map<std::string, std::vector<std::string>> values_;
  std::map<std::string, bool> switches_;
  SlurmPrograms programs_;
};

const RegisterVerb<Predict> kPredict({"predict",
                                      "Say when a job would start, and how long it would run",
                                      "daybook predict -p gpu --gpus 2 -t 8:00:00"});

}  // namespace
}  // namespace daybook::cli
