#include "estimate/study.h"

const struct study study_values = {0};
