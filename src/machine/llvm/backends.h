/* LLVM's back ends, for the other files of this folder. */
#ifndef TAKT_MACHINE_LLVM_BACKENDS_H
#define TAKT_MACHINE_LLVM_BACKENDS_H

#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>

#include <memory>

extern "C" {
#include "base/error.h"
#include "machine/isa/arch.h"
}

namespace takt
{

/* The objects that all work on one architecture's machine code needs. */
struct Backend {
    /* Null, with `error` set, if this LLVM lacks the architecture. */
    static std::unique_ptr<Backend> open(const arch *architecture, error *error, unsigned mode = 0);

    const Backend &in_mode(unsigned mode) const
    {
        return mode != 0 && second ? *second : *this;
    }

    std::unique_ptr<llvm::MCSubtargetInfo> subtarget(llvm::StringRef cpu,
                                                     llvm::StringRef features = "") const;

    /* The instruction that starts `bytes`, and its size with its prefixes. False if there is no
     * whole one. */
    bool decode(llvm::ArrayRef<uint8_t> bytes, llvm::MCInst &inst, unsigned &size,
                unsigned mode = 0) const;
    /* One step of the disassembler, which `follows` its last or does not. */
    bool read(llvm::ArrayRef<uint8_t> bytes, uint64_t address, llvm::MCInst &inst, uint64_t &size,
              bool follows) const;

    llvm::Triple triple;
    const llvm::Target *target = nullptr;
    llvm::MCTargetOptions options;
    std::unique_ptr<llvm::MCRegisterInfo> registers;
    std::unique_ptr<llvm::MCAsmInfo> syntax;
    std::unique_ptr<llvm::MCInstrInfo> instructions;
    /* Has every extension, as a program may hold any instruction. */
    std::unique_ptr<llvm::MCSubtargetInfo> universal;
    std::unique_ptr<llvm::MCContext> context;
    mutable std::unique_ptr<llvm::MCDisassembler> disassembler;
    mutable bool remembers = false;
    std::unique_ptr<Backend> second; /* for mode 1 */
};

} // namespace takt

#endif
