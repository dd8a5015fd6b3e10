#include "machine/llvm/units.h"

#include <llvm/ADT/bit.h>

#include <algorithm>

namespace takt
{
namespace
{

/* PowerPC's models list the slots that lead to the units, which takt's own widths stand for. */
bool is_slot(llvm::StringRef name)
{
    return name.starts_with("DISP") || name.starts_with("IP_") || name.starts_with("P8_ISSUE") ||
           name.starts_with("P8_PORT") || name.contains("_DISP");
}

} // namespace

Units::Units(const llvm::MCSubtargetInfo &processor) : cpu(processor)
{
    const llvm::MCSchedModel &model = cpu.getSchedModel();
    if (!model.hasInstrSchedModel())
        return;
    masks.resize(model.getNumProcResourceKinds());
    for (unsigned resource = 1; resource < masks.size(); resource++)
        units_of(resource);

    demands.resize(names.size());
    for (unsigned index = 0; index < model.NumSchedClasses; index++) {
        const llvm::MCSchedClassDesc &entry = *model.getSchedClassDesc(index);
        if (!entry.isValid() || entry.isVariant())
            continue;
        schedule listed{};
        list_uses(entry, &listed);
        for (const unit_use &use : llvm::ArrayRef(listed.uses, listed.use_count))
            for (uint64_t rest = use.units; rest != 0; rest &= rest - 1)
                demands[llvm::countr_zero(rest)] += 1.0 / llvm::popcount(use.units);
    }
}

uint64_t Units::units_of(unsigned resource)
{
    if (masks[resource] != 0)
        return masks[resource];
    const llvm::MCProcResourceDesc &described = *cpu.getSchedModel().getProcResource(resource);
    uint64_t mask = 0;
    if (described.SubUnitsIdxBegin != nullptr) {
        for (unsigned member : llvm::ArrayRef(described.SubUnitsIdxBegin, described.NumUnits))
            mask |= units_of(member);
    } else if (described.SuperIdx != 0) {
        /* Some of its parent's units. */
        mask = units_of(described.SuperIdx);
        while (static_cast<unsigned>(llvm::popcount(mask)) > described.NumUnits)
            mask &= mask - 1;
    } else if (!is_slot(described.Name)) {
        for (unsigned i = 0; i < described.NumUnits && names.size() < DECODER_MAX_UNITS; i++) {
            mask |= uint64_t{1} << names.size();
            names.push_back(described.Name + (described.NumUnits > 1 ? std::to_string(i) : ""));
        }
    }
    return masks[resource] = mask;
}

void Units::list_uses(const llvm::MCSchedClassDesc &entry, schedule *schedule) const
{
    const auto is_narrower = [](const unit_use &a, const unit_use &b) {
        return llvm::popcount(a.units) < llvm::popcount(b.units);
    };
    llvm::SmallVector<unit_use, 32> uses;
    for (const auto *use = cpu.getWriteProcResBegin(&entry); use != cpu.getWriteProcResEnd(&entry);
         use++) {
        const unit_use added = {masks[use->ProcResourceIdx], use->ReleaseAtCycle};
        uses.insert(std::upper_bound(uses.begin(), uses.end(), added, is_narrower), added);
    }
    for (auto *use = uses.begin(); use != uses.end(); use++) {
        if (use->cycles == 0 || use->units == 0)
            continue;
        for (auto *wider = use + 1; wider != uses.end(); wider++)
            if ((use->units & ~wider->units) == 0)
                wider->cycles -= std::min(wider->cycles, use->cycles);
        if (schedule->use_count < SCHEDULE_MAX_USES)
            schedule->uses[schedule->use_count++] = *use;
    }
}

} // namespace takt
