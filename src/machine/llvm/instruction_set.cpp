#include "machine/llvm/backends.h"

extern "C" {
#include "machine/llvm/instruction_set.h"
}

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/MC/MCInst.h>

struct instruction_set {
    std::unique_ptr<takt::Backend> backend;
    llvm::StringSet<> features;
};

namespace
{

void allow(llvm::MCSubtargetInfo &cpu, std::initializer_list<llvm::StringRef> names)
{
    for (const auto &feature : cpu.getAllProcessorFeatures())
        if (llvm::is_contained(names, feature.Key))
            cpu.ApplyFeatureFlag(std::string("+") + feature.Key);
}

/* LLVM lists only what every core of a name has, but the ones that run Linux have more. */
void allow_options(llvm::MCSubtargetInfo &cpu)
{
    const llvm::Triple &triple = cpu.getTargetTriple();
    if (triple.isAArch64()) {
        allow(cpu, {"aes", "sha2"});
        if (cpu.checkFeatures("+sve2"))
            allow(cpu, {"sha3", "sm4", "sve2-aes", "sve2-sha3", "sve2-sm4", "rand"});
    } else if (triple.isARM() || triple.isThumb()) {
        if (cpu.checkFeatures("+v8"))
            allow(cpu, {"aes", "sha2"});
    } else if (triple.isX86()) {
        if (cpu.checkFeatures("+pclmul"))
            allow(cpu, {"aes"});
        if (cpu.checkFeatures("+avx"))
            allow(cpu, {"xsave"});
    } else if (triple.isRISCV()) {
        allow(cpu, {"m", "a", "f", "d", "c", "zifencei"});
        if (cpu.getCPU() == "sifive-u74")
            allow(cpu, {"zba", "zbb"});
    }
}

/* LLVM still decodes these, but no longer knows who had them. */
void add_retired(llvm::StringSet<> &features, const char *cpu)
{
    constexpr std::pair<const char *, const char *> owners[] = {
        {"3dnow", "k8* athlon* opteron* amdfam10 barcelona"},
        {"avx512er", "knl knm"},
        {"avx512pf", "knl knm"},
        {"avx5124fmaps", "knm"},
        {"avx5124vnniw", "knm"},
    };
    for (const auto &[feature, cpus] : owners)
        if (glob_matches_any(cpus, cpu))
            features.insert(feature);
}

void narrow(takt::Backend &backend, const char *llvm_cpu)
{
    /* Arm's triples name a version of the architecture, whose extensions they bring. */
    if (backend.triple.isARM() || backend.triple.isThumb())
        backend.triple.setArchName(backend.triple.isARM() ? "arm" : "thumb");
    auto cpu = backend.subtarget(llvm_cpu);
    allow_options(*cpu);
    backend.universal->setFeatureBits(cpu->getFeatureBits());
}

} // namespace

instruction_set *instruction_set_new(const arch *arch, const char *llvm_cpu, error *error)
{
    auto set = std::make_unique<instruction_set>();
    set->backend = takt::Backend::open(arch, error);
    if (!set->backend)
        return nullptr;
    if (set->backend->second)
        narrow(*set->backend->second, llvm_cpu);
    narrow(*set->backend, llvm_cpu);
    const llvm::MCSubtargetInfo &cpu = *set->backend->universal;
    for (const auto &feature : cpu.getAllProcessorFeatures())
        if (cpu.hasFeature(feature.Value))
            set->features.insert(feature.Key);
    add_retired(set->features, llvm_cpu);
    return set.release();
}

void instruction_set_free(instruction_set *set)
{
    delete set;
}

bool instruction_set_has(const instruction_set *set, const char *feature)
{
    return set->features.contains(feature);
}

bool instruction_set_decodes(const instruction_set *set, unsigned mode, const uint8_t *bytes,
                             size_t size)
{
    llvm::MCInst inst;
    unsigned length = 0;
    return set->backend->decode({bytes, size}, inst, length, mode);
}
