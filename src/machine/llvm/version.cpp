extern "C" {
#include "machine/llvm/version.h"
}

#include <llvm/Config/llvm-config.h>

const char *llvm_version(void)
{
    return LLVM_VERSION_STRING;
}
