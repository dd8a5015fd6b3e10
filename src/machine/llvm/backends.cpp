#include "machine/llvm/backends.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/MC/MCInst.h>
#include <llvm/Support/raw_ostream.h>

#include <mutex>

#define TAKT_BACKENDS(X) X(X86) X(AArch64) X(ARM) X(Mips) X(RISCV) X(PowerPC) X(SystemZ)

#define TAKT_DECLARE(name)                                                                         \
    extern "C" void LLVMInitialize##name##TargetInfo();                                            \
    extern "C" void LLVMInitialize##name##TargetMC();                                              \
    extern "C" void LLVMInitialize##name##Disassembler();                                          \
    extern "C" void LLVMInitialize##name##AsmParser();
TAKT_BACKENDS(TAKT_DECLARE)

namespace takt
{
namespace
{

#define TAKT_REGISTRAR(name)                                                                       \
    void register_##name()                                                                         \
    {                                                                                              \
        LLVMInitialize##name##TargetInfo();                                                        \
        LLVMInitialize##name##TargetMC();                                                          \
        LLVMInitialize##name##Disassembler();                                                      \
        LLVMInitialize##name##AsmParser();                                                         \
    }
TAKT_BACKENDS(TAKT_REGISTRAR)

/* Registering one again does no harm. */
void register_backend(const llvm::Triple &triple)
{
    const std::pair<bool, void (*)()> backends[] = {
        {triple.isX86(), register_X86},
        {triple.isAArch64(), register_AArch64},
        {triple.isARM() || triple.isThumb(), register_ARM},
        {triple.isMIPS(), register_Mips},
        {triple.isRISCV(), register_RISCV},
        {triple.isPPC(), register_PowerPC},
        {triple.isSystemZ(), register_SystemZ},
    };
    for (const auto &[is_wanted, enrol] : backends)
        if (is_wanted)
            enrol();
}

/* LLVM 22 takes a Triple where earlier versions take its text. */
const auto &spelt(const llvm::Triple &triple)
{
#if LLVM_VERSION_MAJOR >= 22
    return triple;
#else
    return triple.str();
#endif
}

} // namespace

std::unique_ptr<Backend> Backend::open(const arch *architecture, error *error, unsigned mode)
{
    const arch_llvm &names = architecture->llvm;
    auto backend = std::make_unique<Backend>();
    if (mode == 0 && names.second_triple != nullptr) {
        backend->second = open(architecture, error, 1);
        if (!backend->second)
            return nullptr;
    }

    static std::mutex registry;
    const std::lock_guard<std::mutex> lock(registry);
    backend->triple = llvm::Triple(mode == 0 ? names.triple : names.second_triple);
    register_backend(backend->triple);
    const auto &triple = spelt(backend->triple);
    std::string reason;
    const llvm::Target *target = llvm::TargetRegistry::lookupTarget(triple, reason);
    if (target == nullptr) {
        error_set(error, "LLVM cannot decode %s: %s", architecture->name, reason.c_str());
        return nullptr;
    }
    backend->target = target;
    backend->registers.reset(target->createMCRegInfo(triple));
    backend->syntax.reset(target->createMCAsmInfo(*backend->registers, triple, backend->options));
    backend->instructions.reset(target->createMCInstrInfo());
    backend->universal = backend->subtarget(names.cpu != nullptr ? names.cpu : "",
                                            names.features != nullptr ? names.features : "");
    backend->context = std::make_unique<llvm::MCContext>(
        backend->triple, backend->syntax.get(), backend->registers.get(), backend->universal.get());
    backend->disassembler.reset(
        target->createMCDisassembler(*backend->universal, *backend->context));
    return backend;
}

std::unique_ptr<llvm::MCSubtargetInfo> Backend::subtarget(llvm::StringRef cpu,
                                                          llvm::StringRef features) const
{
    return std::unique_ptr<llvm::MCSubtargetInfo>(
        target->createMCSubtargetInfo(spelt(triple), cpu, features));
}

bool Backend::read(llvm::ArrayRef<uint8_t> bytes, uint64_t address, llvm::MCInst &inst,
                   uint64_t &size, bool follows) const
{
    /* Thumb's disassembler applies an IT to whatever it is given next. */
    if (remembers && !follows) {
        disassembler.reset(target->createMCDisassembler(*universal, *context));
        remembers = false;
    }
    auto status = disassembler->getInstruction(inst, size, bytes, address, llvm::nulls());
    remembers |= triple.isThumb() && instructions->getName(inst.getOpcode()) == "t2IT";
    return status != llvm::MCDisassembler::Fail;
}

/* The disassembler gives some x86 prefixes, LOCK among them, as instructions of their own. */
bool Backend::decode(llvm::ArrayRef<uint8_t> bytes, llvm::MCInst &inst, unsigned &size,
                     unsigned mode) const
{
    const Backend &reader = in_mode(mode);
    size = 0;
    do {
        uint64_t part = 0;
        inst.clear();
        if (size >= bytes.size() || !reader.read(bytes.drop_front(size), 0, inst, part, false))
            return false;
        size += part;
    } while (instructions->getName(inst.getOpcode()).ends_with("_PREFIX"));
    return size <= bytes.size();
}

} // namespace takt
