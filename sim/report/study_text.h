/* The answers of `plan` and the summary of `sweep`, for the terminal. */
#pragma once

#include "base/json.h"
#include "report/document/document.h"

document *study_text_plan(const cJSON *answer);
document *study_text_sweep(const cJSON *summary);
