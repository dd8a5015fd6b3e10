#include "estimate/study.h"

const struct study study_hermetic = {0};
