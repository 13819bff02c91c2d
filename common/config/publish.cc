#include "common/config/publish.h"

namespace daybook {

PublishConfig ReadPublishConfig(Section section) {
  PublishConfig config;
  section.Ignore({"repo_dir", "data_dir", "summary_path", "allowed_paths"});
  section.Read("branch", config.branch);
  section.Read("commit_author", config.commit_author);
  section.Read("rebase_retries", config.rebase_retries, 0, 100);
  return config;
}

}  // namespace daybook
