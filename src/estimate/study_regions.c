#include "estimate/study.h"

const struct study study_regions = {0};
