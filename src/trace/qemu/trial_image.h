/* Wraps a trial's machine code in an executable file. */
#ifndef TAKT_TRACE_QEMU_TRIAL_IMAGE_H
#define TAKT_TRACE_QEMU_TRIAL_IMAGE_H

#include "machine/llvm/assembler.h"
#include "trace/live/program.h"

enum {
    TRIAL_CODE_OFFSET = 0x200
};

/* The file has the class, byte order and ABI flags of `like`, so QEMU gives both the same modes. */
bool trial_image_write(int file, const struct program *like, const struct assembly *code,
                       struct error *error);

#endif
