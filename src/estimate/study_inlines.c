#include "estimate/study.h"

const struct study study_inlines = {0};
