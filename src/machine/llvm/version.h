/* The LLVM that takt was built with. */
#ifndef TAKT_MACHINE_LLVM_VERSION_H
#define TAKT_MACHINE_LLVM_VERSION_H

/* As in "22.1.0". */
const char *llvm_version(void);

#endif
