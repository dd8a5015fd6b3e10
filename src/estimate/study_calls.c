#include "estimate/study.h"

const struct study study_calls = {0};
