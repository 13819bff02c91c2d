// Loads a client library when a source first needs it. libcurl and libldap bring some thirty
// libraries with them, which a run that has their sources off should not pay for.
#pragma once

#include <initializer_list>
#include <string>

#include <absl/status/status.h>

namespace daybook::ingest {

// The library stays loaded until the process ends.
class SharedLibrary {
 public:
  // Opens the first of `files` that exists. `package` is what to install if none does.
  SharedLibrary(std::initializer_list<const char*> files, absl::string_view package);

  // Null, and a bad status, if the library or the function is missing.
  void* Find(const char* name);
  const absl::Status& status() const { return status_; }

 private:
  void* handle_ = nullptr;
  std::string package_;
  absl::Status status_;
};

}  // namespace daybook::ingest

// Declares a member that points to the function `name` of the SharedLibrary `library`.
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is a declarator.
#define DAYBOOK_IMPORT(library, name) \
  decltype(&::name) name = reinterpret_cast<decltype(&::name)>((library).Find(#name))
// NOLINTEND(bugprone-macro-parentheses)
