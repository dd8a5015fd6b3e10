/* Shares out the dispatch slots of an MCA pipeline, by listening to its events. */
#ifndef TAKT_MACHINE_LLVM_MCA_SLOTS_H
#define TAKT_MACHINE_LLVM_MCA_SLOTS_H

#include <llvm/MCA/HWEventListener.h>

#include <deque>

extern "C" {
#include "machine/llvm/mca.h"
}

namespace takt
{

class SlotListener final : public llvm::mca::HWEventListener
{
  public:
    explicit SlotListener(unsigned dispatch_width) : width(dispatch_width)
    {
    }

    /* For each instruction, in the order that the pipeline gets them. */
    void expect(mca_slots *slots);
    uint64_t charged() const
    {
        return total;
    }

    void onEvent(const llvm::mca::HWInstructionEvent &event) override;
    void onEvent(const llvm::mca::HWStallEvent &event) override;
    void onEvent(const llvm::mca::HWPressureEvent &event) override;
    void onCycleEnd() override;

  private:
    using Cause = uint64_t mca_slots::*;

    struct Flight {
        mca_slots *slots = nullptr;
        uint64_t could_issue = 0; /* the first cycle */
        uint64_t port_wait = 0;   /* in cycles, less those that were charged */
        bool waited_for_source = false, is_retired = false;
    };

    void charge(const Flight &flight, Cause cause, unsigned count);
    Cause cause_of_gap(Flight &oldest) const;

    unsigned width;
    std::deque<Flight> flights; /* from the oldest that has not retired, or else the last */
    unsigned first = 0, dispatched = 0;
    uint64_t cycle = 0, total = 0;
    unsigned filled = 0; /* a long instruction spills into later cycles */
    bool is_stalled = false;
    Cause pressure = nullptr;
};

} // namespace takt

#endif
