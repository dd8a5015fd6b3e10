#include "machine/llvm/mca_slots.h"

#include <algorithm>

namespace takt
{

using llvm::mca::HWInstructionEvent;
using llvm::mca::HWPressureEvent;

void SlotListener::expect(mca_slots *slots)
{
    flights.push_back({slots});
}

void SlotListener::charge(const Flight &flight, Cause cause, unsigned count)
{
    if (flight.slots == nullptr)
        return;
    flight.slots->*cause += count;
    total += count;
}

void SlotListener::onEvent(const HWInstructionEvent &event)
{
    unsigned number = event.IR.getSourceIndex();
    /* A long instruction is dispatched again in each cycle that it fills, even once retired. */
    if (event.Type == HWInstructionEvent::Dispatched && number != dispatched)
        return;
    Flight &flight = flights[number - first];
    switch (event.Type) {
    case HWInstructionEvent::Dispatched: {
        unsigned uops = event.IR.getInstruction()->getNumMicroOps();
        dispatched++;
        filled += uops;
        flight.could_issue = cycle + 1;
        charge(flight, &mca_slots::filled, uops);
        break;
    }
    case HWInstructionEvent::Ready:
        flight.waited_for_source = cycle >= flight.could_issue;
        flight.could_issue = std::max(flight.could_issue, cycle);
        break;
    case HWInstructionEvent::Issued:
        flight.port_wait = cycle - std::min(cycle, flight.could_issue);
        break;
    case HWInstructionEvent::Retired:
        flight.is_retired = true;
        break;
    default:
        break;
    }
}

void SlotListener::onEvent(const llvm::mca::HWStallEvent & /*event*/)
{
    is_stalled = true;
}

/* Only the in-order pipeline sends these unasked. */
void SlotListener::onEvent(const HWPressureEvent &event)
{
    pressure =
        event.Reason == HWPressureEvent::RESOURCES ? &mca_slots::ports : &mca_slots::dependency;
}

/* A full queue or ROB is only a symptom: the cause is what held up the oldest instruction. */
SlotListener::Cause SlotListener::cause_of_gap(Flight &oldest) const
{
    if (pressure != nullptr)
        return pressure;
    bool is_draining = dispatched - first == flights.size();
    if (!is_stalled && !is_draining)
        return &mca_slots::other;
    if (oldest.port_wait > 0) {
        oldest.port_wait--;
        return &mca_slots::ports;
    }
    return oldest.waited_for_source ? &mca_slots::dependency : &mca_slots::other;
}

void SlotListener::onCycleEnd()
{
    for (; flights.size() > 1 && flights.front().is_retired; first++)
        flights.pop_front();
    if (filled < width)
        charge(flights.front(), cause_of_gap(flights.front()), width - filled);
    filled -= std::min(filled, width);
    is_stalled = false;
    pressure = nullptr;
    cycle++;
}

} // namespace takt
