#include "estimate/study.h"

const struct study study_sampling = {0};
