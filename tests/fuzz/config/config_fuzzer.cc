// Any bytes as each of the three configuration files: no crash, and every error is a usage error.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "common/config/config.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using daybook::ConfigTexts;
  for (std::string ConfigTexts::*file :
       {&ConfigTexts::cluster, &ConfigTexts::groups, &ConfigTexts::sources}) {
    ConfigTexts texts;
    (texts.*file).assign(data, data + size);
    const absl::Status status = daybook::ParseConfig(texts).status();
    if (!status.ok() && !absl::IsInvalidArgument(status)) std::abort();
  }
  return 0;
}
