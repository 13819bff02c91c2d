#include "services/privacy-gate/collect/tree.h"

#include <algorithm>
#include <utility>

#include "common/base/status.h"
#include "common/crypto/digest.h"

namespace daybook::gate {
namespace {

absl::Status Refused(const TreeVerdict& verdict) {
  return At("the gate refused its own release, and signed nothing", verdict.ToStatus());
}

}  // namespace

Tree::Tree(const Policy& policy, const v1::LedgerHead& head, const Release* earlier,
           ReleaseDraft* draft, std::string generated, ShowFile show)
    : verifier_(policy),
      earlier_(earlier),
      draft_(draft),
      generated_(std::move(generated)),
      show_(std::move(show)) {
  for (const v1::PublishedFile& file : head.files()) known_.emplace(file.path(), file);
}

bool Tree::CanKeep(const std::string& path) const {
  const auto known = known_.find(path);
  if (earlier_ == nullptr || known == known_.end()) return false;
  const auto listed = earlier_->manifest.files.find(path);
  return listed != earlier_->manifest.files.end() && listed->second == known->second.sha256() &&
         earlier_->Intact(path);
}

absl::Status Tree::Keep(const std::string& path) {
  paths_.insert(path);
  verifier_.Skip(path);
  files_.push_back(known_.at(path));
  return draft_ == nullptr ? absl::OkStatus() : draft_->Keep(*earlier_, path);
}

absl::Status Tree::Add(const std::string& path, std::string bytes) {
  const bool unchanged = Restamp(path, bytes);
  return AddRestamped(path, bytes, unchanged);
}

absl::Status Tree::AddOrKeep(const std::string& path, std::string bytes) {
  const bool unchanged = Restamp(path, bytes);
  return unchanged && CanKeep(path) ? Keep(path) : AddRestamped(path, bytes, unchanged);
}

absl::Status Tree::AddRestamped(const std::string& path, const std::string& bytes, bool unchanged) {
  paths_.insert(path);
  if (!verifier_.Check(path, bytes)) return Refused(verifier_.so_far());
  if (show_) RETURN_IF_ERROR(show_(path, bytes));
  if (unchanged && CanKeep(path)) return Keep(path);

  all_kept_ = false;
  if (!unchanged) changed_.push_back(path);
  if (draft_ == nullptr) return absl::OkStatus();
  RETURN_IF_ERROR(draft_->Write(path, bytes));
  v1::PublishedFile& file = files_.emplace_back();
  file.set_path(path);
  file.set_generated(unchanged ? known_.at(path).generated() : generated_);
  file.set_sha256(draft_->files().at(path));
  return absl::OkStatus();
}

absl::Status Tree::Finish(v1::LedgerHead& head) {
  if (const TreeVerdict verdict = verifier_.Finish(); !verdict.ok()) return Refused(verdict);
  for (const auto& [path, file] : known_) {
    if (!paths_.contains(path)) changed_.push_back(path);
  }
  std::sort(changed_.begin(), changed_.end());
  head.mutable_files()->Assign(files_.begin(), files_.end());
  return absl::OkStatus();
}

bool Tree::Restamp(const std::string& path, std::string& bytes) const {
  if (!known_.contains(path)) return false;
  const v1::PublishedFile& earlier = known_.at(path);
  constexpr absl::string_view kKey = "\n  \"generated\": \"";
  const size_t key = bytes.find(kKey.data(), 0, kKey.size());
  if (key == std::string::npos) return false;
  const size_t stamp = key + kKey.size();
  bytes.replace(stamp, generated_.size(), earlier.generated());
  if (Sha256Hex(bytes) == earlier.sha256()) return true;
  bytes.replace(stamp, earlier.generated().size(), generated_);
  return false;
}

}  // namespace daybook::gate
