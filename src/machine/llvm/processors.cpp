#include "machine/llvm/backends.h"

extern "C" {
#include "machine/llvm/processors.h"
}

#include <llvm/ADT/STLExtras.h>
#include <llvm/TargetParser/AArch64TargetParser.h>

#include <vector>

struct processors {
    std::unique_ptr<takt::Backend> backend;
    std::vector<processor> all;
};

namespace
{

using Description = llvm::SubtargetSubTypeKV;

/* LLVM does not record which of the names that share a model it was written for. These are the
 * owners of the shared ones. */
constexpr llvm::StringLiteral model_owners[] = {
    "sandybridge",    "haswell",     "broadwell",      "skylake",     "skylake-avx512",
    "icelake-server", "alderlake",   "sapphirerapids", "lunarlake",   "bonnell",
    "silvermont",     "bdver2",      "btver2",         "znver1",      "znver4",
    "cortex-a57",     "cortex-a53",  "cortex-a55",     "cortex-a510", "neoverse-n1",
    "neoverse-n2",    "neoverse-n3", "neoverse-v1",    "neoverse-v2", "neoverse-v3",
    "apple-a7",       "ampere1",     "ampere1b",       "a64fx",       "falkor",
    "thunderx",       "swift",       "rocket-rv64",    "andes-ax45",
};

template <typename Entry> const Entry *find_key(llvm::ArrayRef<Entry> sorted, llvm::StringRef key)
{
    const Entry *found = llvm::lower_bound(sorted, key);
    return found != sorted.end() && key == found->Key ? found : nullptr;
}

const Description &model_owner(const Description &cpu, llvm::ArrayRef<Description> cpus,
                               const char *plain_model)
{
    const Description *plain = plain_model != nullptr ? find_key(cpus, plain_model) : nullptr;
    if (plain != nullptr &&
        (!cpu.SchedModel->hasInstrSchedModel() || plain->SchedModel == cpu.SchedModel))
        return *plain;
    for (const llvm::StringRef name : model_owners) {
        const Description *owner = find_key(cpus, name);
        if (owner != nullptr && owner->SchedModel == cpu.SchedModel)
            return *owner;
    }
    return *llvm::find_if(
        cpus, [&](const Description &other) { return other.SchedModel == cpu.SchedModel; });
}

/* Follows implications, which costs far less than making a subtarget for each processor. */
bool implies(const llvm::FeatureBitset &bits, unsigned wanted,
             llvm::ArrayRef<llvm::SubtargetFeatureKV> features)
{
    llvm::FeatureBitset reached = bits;
    for (llvm::FeatureBitset before; !reached.test(wanted) && before != reached;) {
        before = reached;
        for (const auto &feature : features)
            if (reached.test(feature.Value))
                reached |= feature.Implies.getAsBitset();
    }
    return reached.test(wanted);
}

/* Names such as apple-m1 are known only to the target parser, whose strings are literals. */
void add_aarch64_aliases(processors &known)
{
    llvm::SmallVector<llvm::StringRef> names;
    llvm::AArch64::fillValidCPUArchList(names);
    for (const llvm::StringRef name : names) {
        const std::string original = llvm::AArch64::resolveCPUAlias(name).str();
        const processor *meant = processors_find(&known, original.c_str());
        if (meant == nullptr || processors_find(&known, name.str().c_str()) != nullptr)
            continue;
        processor alias = *meant;
        alias.name = name.data();
        known.all.push_back(alias);
    }
}

} // namespace

processors *processors_open(const arch *architecture, error *error)
{
    auto result = std::make_unique<processors>();
    result->backend = takt::Backend::open(architecture, error);
    if (!result->backend)
        return nullptr;
    const auto cpus = result->backend->universal->getAllProcessorDescriptions();
    for (size_t index = 0; index < cpus.size(); index++) {
        const Description &owner = model_owner(cpus[index], cpus, architecture->llvm.plain_model);
        const llvm::MCSchedModel &model = *owner.SchedModel;
        const processor entry = {cpus[index].Key,
                                 owner.Key,
                                 !model.isOutOfOrder(),
                                 model.IssueWidth,
                                 model.MicroOpBufferSize,
                                 model.LoadLatency,
                                 model.MispredictPenalty,
                                 result.get(),
                                 index};
        const llvm::Triple &triple = result->backend->triple;
        bool needs_64_bits = triple.isArch64Bit() && (triple.isX86() || triple.isRISCV());
        if (!needs_64_bits || processor_has(&entry, "64bit"))
            result->all.push_back(entry);
    }
    if (result->backend->triple.isAArch64())
        add_aarch64_aliases(*result);
    return result.release();
}

void processors_close(processors *processors)
{
    delete processors;
}

const processor *processors_at(const processors *processors, size_t index)
{
    return index < processors->all.size() ? &processors->all[index] : nullptr;
}

const processor *processors_find(const processors *processors, const char *name)
{
    for (const processor &entry : processors->all)
        if (llvm::StringRef(entry.name).equals_insensitive(name))
            return &entry;
    return nullptr;
}

bool processor_has(const processor *processor, const char *feature)
{
    const llvm::MCSubtargetInfo &target = *processor->owner->backend->universal;
    const auto features = target.getAllProcessorFeatures();
    const Description &cpu = target.getAllProcessorDescriptions()[processor->llvm_index];
    const llvm::SubtargetFeatureKV *wanted = find_key(features, feature);
    return wanted != nullptr && implies(cpu.Implies.getAsBitset() | cpu.TuneImplies.getAsBitset(),
                                        wanted->Value, features);
}
