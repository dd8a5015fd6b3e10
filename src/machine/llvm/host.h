/* The processor that takt runs on. */
#ifndef TAKT_MACHINE_LLVM_HOST_H
#define TAKT_MACHINE_LLVM_HOST_H

#include <stdint.h>

/* LLVM's name for it; NULL if LLVM does not know it. */
const char *llvm_host_cpu(void);

/* The same, for the Arm core that has this Main ID Register. */
const char *llvm_arm_cpu(uint64_t midr);

#endif
