#include "common/rpc/events.h"

namespace daybook {

void Relay(const v1::Event& event, Reporter& reporter) {
  if (event.has_warning()) reporter.Warn(event.warning());
  if (event.has_note()) reporter.Note(event.note());
  if (event.has_progress()) {
    reporter.Progress(event.progress().stage(), event.progress().done(), event.progress().total());
  }
}

}  // namespace daybook
