#include <list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>

#include "cli/verb/console.h"
#include "cli/verb/verb.h"
#include "common/base/status.h"
#include "common/base/text.h"
#include "common/json/writer.h"
#include "site/generator/build.h"

namespace daybook::cli {
namespace {

absl::StatusOr<SiteConfig> LoadAppearance(const Path& path, Reporter& reporter) {
  const absl::StatusOr<std::string> text = ReadFile(path);
  if (!text.ok()) return UsageError("--appearance: ", text.status().message());
  ASSIGN_OR_RETURN(ConfigSection file,
                   ConfigSection::Parse(path.string(), *text, path.parent_path().string()));
  file.Require("site");
  SiteConfig appearance = ReadSiteConfig(file.Child("site"));
  std::vector<std::string> warnings;
  RETURN_IF_ERROR(file.Finish(warnings));
  for (const std::string& warning : warnings) reporter.Warn(warning);
  return appearance;
}

class Site : public Verb {
 public:
  void Define(Flags& flags) override {
    flags.Add("DIR", repositories_, "A checkout of the data repository; one for each cluster")
        .Required();
    flags.Add("--out", out_, "Where the site goes: a new or empty folder, or an earlier site")
        .Value("DIR")
        .Required();
    flags
        .Add("--config", configs_,
             "Gives the title, logo, colour and contact, and stands in for data/policy.json; one "
             "for each DIR")
        .Value("DIR");
    flags
        .Add("--appearance", appearance_,
             "A YAML file with only the `site` section, for where the configuration is not at hand")
        .Value("FILE");
    flags
        .Add("--gate-key", gate_keys_,
             "Also check the signature, with the gate's public key; one for each DIR")
        .Value("FILE");
    flags.Add("--json", json_, "Print the result as JSON");
  }

  absl::Status Run() override {
    if (out_.empty()) return UsageError("--out is empty; give it a folder");
    RETURN_IF_ERROR(OneForEach("--config", configs_));
    RETURN_IF_ERROR(OneForEach("--gate-key", gate_keys_));
    Console console;
    site::BuildOptions options{.out = out_};
    std::list<Config> configs;
    std::list<PublicKey> keys;
    for (size_t i = 0; i < repositories_.size(); ++i) {
      site::SiteSource& source = options.sources.emplace_back(site::SiteSource{repositories_[i]});
      if (!configs_.empty()) {
        ASSIGN_OR_RETURN(Config config, LoadAndWarn(configs_[i], console));
        source.config = &configs.emplace_back(std::move(config));
      }
      if (!gate_keys_.empty()) {
        ASSIGN_OR_RETURN(PublicKey key, PublicKey::Read(gate_keys_[i]));
        source.gate_key = &keys.emplace_back(std::move(key));
      }
    }
    std::optional<SiteConfig> appearance;
    if (!appearance_.empty()) {
      ASSIGN_OR_RETURN(appearance, LoadAppearance(appearance_, console));
      options.appearance = &*appearance;
    }
    ASSIGN_OR_RETURN(const site::BuiltSite built, site::BuildSite(options));
    if (!json_) {
      return Print(absl::StrCat("Verified the data and wrote ", Counted(built.pages, "page"),
                                ". Open ", built.index.string(), "\n"));
    }
    JsonWriter json;
    json.BeginObject().Key("index").String(built.index.string());
    json.Key("pages").Integer(built.pages).EndObject();
    return Print(std::move(json).Finish());
  }

 private:
  absl::Status OneForEach(const char* flag, const std::vector<std::string>& values) const {
    if (values.empty() || values.size() == repositories_.size()) return absl::OkStatus();
    return UsageError(flag, " is given ", Counted(std::ssize(values), "time"), " for ",
                      Counted(std::ssize(repositories_), "checkout"),
                      "; give it once for each, in their order");
  }

  std::vector<std::string> repositories_;
  std::string out_;
  std::vector<std::string> configs_;
  std::string appearance_;
  std::vector<std::string> gate_keys_;
  bool json_ = false;
};

const RegisterVerb<Site> kSite({"site", "Verify a data repository, and build the public site",
                                "daybook site cluster-data --out public --config config"});

}  // namespace
}  // namespace daybook::cli
