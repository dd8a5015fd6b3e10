#include "estimate/study.h"

const struct study study_timeline = {0};
