#include "machine/llvm/mca_in_order.h"

#include <llvm/MCA/HardwareUnits/LSUnit.h>
#include <llvm/MCA/HardwareUnits/RegisterFile.h>
#include <llvm/MCA/Stages/EntryStage.h>
#include <llvm/MCA/Stages/InOrderIssueStage.h>

namespace takt
{
namespace
{

using llvm::mca::HWInstructionEvent;
using llvm::mca::InstRef;

/* LLVM's issue stage forgets an instruction that finishes while a later one is being issued over
 * several cycles. Nothing after it would ever be freed, so this stage retires it. */
class Sweeper final : public llvm::mca::Stage, public llvm::mca::HWEventListener
{
  public:
    Sweeper(llvm::mca::RegisterFile &file, llvm::mca::LSUnit &unit) : registers(file), memory(unit)
    {
    }

    bool hasWorkToComplete() const override
    {
        return false;
    }
    llvm::Error execute(InstRef & /*unused*/) override
    {
        return llvm::Error::success();
    }

    using HWEventListener::onEvent;
    void onEvent(const HWInstructionEvent &event) override
    {
        if (event.Type == HWInstructionEvent::Dispatched) {
            issued.push_back(event.IR);
            latest = event.IR.getSourceIndex();
        } else if (event.Type == HWInstructionEvent::Retired) {
            llvm::erase(issued, event.IR);
        }
    }

    llvm::Error cycleEnd() override
    {
        /* The latest may be the one that is still being issued. */
        auto is_forgotten = [this](const InstRef &held) {
            return held.getSourceIndex() != latest && held.getInstruction()->isExecuted();
        };
        for (const InstRef &held : llvm::to_vector(llvm::make_filter_range(issued, is_forgotten)))
            retire(held);
        return llvm::Error::success();
    }

  private:
    void retire(InstRef held)
    {
        llvm::mca::Instruction *instruction = held.getInstruction();
        registers.onInstructionExecuted(instruction);
        instruction->retire();
        llvm::SmallVector<unsigned> freed(registers.getNumRegisterFiles());
        for (const llvm::mca::WriteState &write : instruction->getDefs())
            registers.removeRegisterWrite(write, freed);
        if (instruction->isMemOp()) {
            memory.onInstructionExecuted(held);
            memory.onInstructionRetired(held);
        }
        notifyEvent<HWInstructionEvent>(llvm::mca::HWInstructionRetiredEvent(held, freed));
    }

    llvm::mca::RegisterFile &registers;
    llvm::mca::LSUnit &memory;
    llvm::SmallVector<InstRef> issued;
    unsigned latest = 0;
};

} // namespace

std::unique_ptr<llvm::mca::Pipeline> in_order_pipeline(llvm::mca::Context &context,
                                                       llvm::mca::SourceMgr &source,
                                                       llvm::mca::CustomBehaviour &behaviour)
{
    const llvm::MCSubtargetInfo &cpu = context.getMCSubtargetInfo();
    auto registers =
        std::make_unique<llvm::mca::RegisterFile>(cpu.getSchedModel(), context.getMCRegisterInfo());
    auto memory = std::make_unique<llvm::mca::LSUnit>(cpu.getSchedModel(), 0, 0, true);
    auto sweeper = std::make_unique<Sweeper>(*registers, *memory);
    Sweeper *listener = sweeper.get();

    auto pipeline = std::make_unique<llvm::mca::Pipeline>();
    pipeline->appendStage(std::make_unique<llvm::mca::EntryStage>(source));
    pipeline->appendStage(
        std::make_unique<llvm::mca::InOrderIssueStage>(cpu, *registers, behaviour, *memory));
    pipeline->appendStage(std::move(sweeper));
    pipeline->addEventListener(listener);
    context.addHardwareUnit(std::move(registers));
    context.addHardwareUnit(std::move(memory));
    return pipeline;
}

} // namespace takt
