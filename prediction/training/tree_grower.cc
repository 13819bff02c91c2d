#include "prediction/training/tree_grower.h"

#include <dlfcn.h>

#include <cmath>
#include <map>
#include <string>
#include <utility>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <xgboost/c_api.h>

#include "common/base/status.h"

namespace daybook::prediction {
namespace {

struct DumpedSplit {
  size_t column = 0;
  double below = 0;
  int yes = 0;
  int no = 0;
};

// Reads lines such as "0:[f3<2.5] yes=1,no=2,missing=1" and "1:leaf=0.25".
absl::StatusOr<Tree> ParseDump(absl::string_view dump, const std::vector<uint8_t>& columns) {
  std::map<int, DumpedSplit> splits;
  for (const absl::string_view line : absl::StrSplit(dump, '\n', absl::SkipEmpty())) {
    const std::vector<absl::string_view> words =
        absl::StrSplit(line, absl::ByAnyChar("\t:[<] =,"), absl::SkipEmpty());
    if (words.size() == 3 && words[1] == "leaf") continue;
    int id = 0;
    DumpedSplit split;
    if (words.size() < 7 || !absl::SimpleAtoi(words[0], &id) ||
        !absl::SimpleAtoi(words[1].substr(1), &split.column) || split.column >= columns.size() ||
        !absl::SimpleAtod(words[2], &split.below) || !absl::SimpleAtoi(words[4], &split.yes) ||
        !absl::SimpleAtoi(words[6], &split.no) || split.yes <= id || split.no <= id) {
      return Failure("XGBoost describes its trees in an unknown form; install version 1.7");
    }
    splits[id] = split;
  }
  std::vector<int> ids = {0};
  Tree tree;
  for (size_t at = 0; at < ids.size(); ++at) {
    TreeNode& node = tree.emplace_back();
    const auto found = splits.find(ids[at]);
    if (found == splits.end()) continue;
    node.left = ids.size();
    node.feature = columns[found->second.column];
    node.threshold = std::clamp(std::ceil(found->second.below) - 1, 0.0, 255.0);
    ids.push_back(found->second.yes);
    ids.push_back(found->second.no);
  }
  return tree;
}

// Leaves out features that never vary, or that repeat another, as a lone partition's do.
std::vector<uint8_t> UsefulColumns(const std::vector<Example>& examples, Use use) {
  const auto differ = [&](size_t feature, auto other) {
    return std::any_of(examples.begin(), examples.end(), [&](const Example& example) {
      return example.steps[feature] != other(example);
    });
  };
  std::vector<uint8_t> columns;
  for (size_t feature = 0; feature < Features().size(); ++feature) {
    if ((Features()[feature].uses & use) == 0) continue;
    bool useful = differ(feature, [&](const Example&) { return examples[0].steps[feature]; });
    for (const uint8_t kept : columns) {
      useful = useful && differ(feature, [kept](const Example& each) { return each.steps[kept]; });
    }
    if (useful) columns.push_back(feature);
  }
  if (columns.empty()) columns.push_back(0);
  return columns;
}

}  // namespace

struct TreeGrower::Library {
  static absl::StatusOr<Library> Open() {
    void* handle = dlopen(DAYBOOK_XGBOOST, RTLD_NOW | RTLD_LOCAL);
    Library library;
    const auto find = [handle]<typename Function>(const char* name, Function& function) {
      function = reinterpret_cast<Function>(dlsym(handle, name));
      return function != nullptr;
    };
    if (handle != nullptr && find("XGBGetLastError", library.last_error) &&
        find("XGDMatrixCreateFromMat", library.make_matrix) &&
        find("XGDMatrixFree", library.free_matrix) &&
        find("XGBoosterCreate", library.make_booster) &&
        find("XGBoosterFree", library.free_booster) && find("XGBoosterSetParam", library.set) &&
        find("XGBoosterBoostOneIter", library.boost) && find("XGBoosterSlice", library.slice) &&
        find("XGBoosterDumpModel", library.dump)) {
      return library;
    }
    return Failure("training needs XGBoost: ", dlerror(), "; install the package libxgboost0");
  }

  decltype(&XGBGetLastError) last_error = nullptr;
  decltype(&XGDMatrixCreateFromMat) make_matrix = nullptr;
  decltype(&XGDMatrixFree) free_matrix = nullptr;
  decltype(&XGBoosterCreate) make_booster = nullptr;
  decltype(&XGBoosterFree) free_booster = nullptr;
  decltype(&XGBoosterSetParam) set = nullptr;
  decltype(&XGBoosterBoostOneIter) boost = nullptr;
  decltype(&XGBoosterSlice) slice = nullptr;
  decltype(&XGBoosterDumpModel) dump = nullptr;
};

absl::StatusOr<std::unique_ptr<TreeGrower>> TreeGrower::Make(const std::vector<Example>& examples,
                                                             Use use) {
  static const absl::StatusOr<Library> kLibrary = Library::Open();
  RETURN_IF_ERROR(kLibrary.status());
  std::unique_ptr<TreeGrower> grower(new TreeGrower(*kLibrary));
  RETURN_IF_ERROR(grower->Load(examples, use));
  return grower;
}

TreeGrower::~TreeGrower() {
  if (booster_ != nullptr) library_.free_booster(booster_);
  if (matrix_ != nullptr) library_.free_matrix(matrix_);
}

absl::Status TreeGrower::Check(int code) const {
  return code == 0 ? absl::OkStatus() : Failure("XGBoost failed: ", library_.last_error());
}

absl::Status TreeGrower::Load(const std::vector<Example>& examples, Use use) {
  columns_ = UsefulColumns(examples, use);
  std::vector<float> cells;
  cells.reserve(examples.size() * columns_.size());
  for (const Example& example : examples) {
    for (const uint8_t feature : columns_) cells.push_back(example.steps[feature]);
  }
  RETURN_IF_ERROR(
      Check(library_.make_matrix(cells.data(), examples.size(), columns_.size(), NAN, &matrix_)));
  RETURN_IF_ERROR(Check(library_.make_booster(&matrix_, 1, &booster_)));
  // While history is short, each fit's first trees thus draw other columns.
  const std::string seed = std::to_string(examples.size() + 1);
  // The few long runs make most of a runtime's error, and it takes finer trees to set them apart.
  const bool fine = use == kForRuntime;
  const std::map<std::string, std::string> parameters = {{"base_score", "0.5"},
                                                         {"colsample_bytree", "0.4"},
                                                         {"max_bin", "64"},
                                                         {"max_depth", fine ? "6" : "5"},
                                                         {"min_child_weight", fine ? "20" : "40"},
                                                         {"nthread", "1"},
                                                         {"seed", seed},
                                                         {"tree_method", "hist"},
                                                         {"verbosity", "0"}};
  for (const auto& [name, value] : parameters) {
    RETURN_IF_ERROR(Check(library_.set(booster_, name.c_str(), value.c_str())));
  }
  return absl::OkStatus();
}

absl::StatusOr<Tree> TreeGrower::Grow(std::vector<float>& gradients, std::vector<float>& weights) {
  RETURN_IF_ERROR(
      Check(library_.boost(booster_, matrix_, gradients.data(), weights.data(), gradients.size())));
  void* newest = nullptr;
  RETURN_IF_ERROR(Check(library_.slice(booster_, grown_, grown_ + 1, 1, &newest)));
  const absl::Cleanup free_newest = [&] { library_.free_booster(newest); };
  ++grown_;
  bst_ulong trees = 0;
  const char** dumps = nullptr;
  RETURN_IF_ERROR(Check(library_.dump(newest, "", 0, &trees, &dumps)));
  if (trees != 1) return Failure("XGBoost grew ", trees, " trees for one; install version 1.7");
  return ParseDump(dumps[0], columns_);
}

}  // namespace daybook::prediction
