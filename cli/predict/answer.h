// The result of `daybook predict`, for people and for programs.
#pragma once

#include <string>

#include "cli/predict/advice/advice.h"

namespace daybook::cli {

std::string AnswerText(const Advice& advice);
std::string AnswerJson(const Advice& advice, const prediction::Model& model);

}  // namespace daybook::cli
