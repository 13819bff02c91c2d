#include "services/ingest/client/shared_library.h"

#include <dlfcn.h>

#include "common/base/status.h"

namespace daybook::ingest {

SharedLibrary::SharedLibrary(std::initializer_list<const char*> files, absl::string_view package)
    : package_(package) {
  for (const char* file : files) {
    handle_ = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) return;
  }
  status_ = Failure("cannot load ", *files.begin(), "; install ", package_);
}

void* SharedLibrary::Find(const char* name) {
  if (handle_ == nullptr) return nullptr;
  void* function = dlsym(handle_, name);
  if (function == nullptr) status_ = Failure("no function ", name, "; upgrade ", package_);
  return function;
}

}  // namespace daybook::ingest
