/* A scheduling model's resources, flattened to single units. */
#ifndef TAKT_MACHINE_LLVM_UNITS_H
#define TAKT_MACHINE_LLVM_UNITS_H

#include "machine/llvm/backends.h"

#include <string>
#include <vector>

extern "C" {
#include "machine/llvm/decoder.h"
}

namespace takt
{

class Units
{
  public:
    explicit Units(const llvm::MCSubtargetInfo &processor);

    /* LLVM charges a use to every group that holds the unit too; these are without that. */
    void list_uses(const llvm::MCSchedClassDesc &entry, schedule *schedule) const;

    std::vector<std::string> names;
    std::vector<double> demands;

  private:
    uint64_t units_of(unsigned resource);

    const llvm::MCSubtargetInfo &cpu;
    std::vector<uint64_t> masks; /* by resource */
};

} // namespace takt

#endif
