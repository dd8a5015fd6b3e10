#include "machine/llvm/backends.h"
#include "machine/llvm/mca_in_order.h"
#include "machine/llvm/mca_slots.h"

extern "C" {
#include "machine/llvm/assembler.h"
}

#include <llvm/Config/llvm-config.h>
#include <llvm/MCA/Context.h>
#include <llvm/MCA/HardwareUnits/ResourceManager.h>
#include <llvm/MCA/IncrementalSourceMgr.h>
#include <llvm/MCA/InstrBuilder.h>

#include <mutex>

extern "C" void LLVMInitializeX86TargetMCA();

namespace
{

/* MCA's default of 100 stands for a callee that it cannot see. Here the callee follows. */
constexpr unsigned call_latency = 1;
constexpr unsigned batch = 256;
/* MCA numbers instructions and cycles in 32 bits, so a pipeline is replaced long before. */
constexpr unsigned pipeline_life = 1U << 24;

/* InstrBuilder warns on stderr of the first call and return, and only private flags stop it. An
 * explicit instantiation is the one place where C++ lets us name them. */
void silence(llvm::mca::InstrBuilder &builder);
template <auto first_call, auto first_return> struct Silencer {
    friend void silence(llvm::mca::InstrBuilder &builder)
    {
        builder.*first_call = builder.*first_return = false;
    }
};
template struct Silencer<&llvm::mca::InstrBuilder::FirstCallInst,
                         &llvm::mca::InstrBuilder::FirstReturnInst>;

} // namespace

/* The pipeline runs a copy, so one of these is recycled for every execution. */
struct mca_form : llvm::mca::Instruction {
    explicit mca_form(const llvm::mca::Instruction &built)
        : Instruction(built), is_free_move(built.isOptimizableMove())
    {
    }

    bool is_free_move; /* recycling forgets it */
};

struct mca {
    mca(std::unique_ptr<takt::Backend> opened, const char *llvm_cpu)
        : backend(std::move(opened)), cpu(backend->subtarget(llvm_cpu)),
          analysis(backend->target->createMCInstrAnalysis(backend->instructions.get())),
          finisher(backend->target->createInstrPostProcess(*cpu, *backend->instructions)),
          instruments(*cpu, *backend->instructions),
          builder(*cpu, *backend->instructions, *backend->registers, analysis.get(), instruments,
                  call_latency),
          idle_units(cpu->getSchedModel())
    {
        silence(builder);
    }

    std::unique_ptr<takt::Backend> backend;
    std::unique_ptr<llvm::MCSubtargetInfo> cpu;
    std::unique_ptr<llvm::MCInstrAnalysis> analysis;
    std::unique_ptr<llvm::mca::InstrPostProcess> finisher; /* null on AArch64 */
    llvm::mca::InstrumentManager instruments;
    llvm::mca::InstrBuilder builder;
    llvm::mca::ResourceManager idle_units;
    std::deque<mca_form> forms;
    mca_form *no_op = nullptr;
};

namespace
{

class Pipeline
{
  public:
    explicit Pipeline(const mca &tables)
        : context(*tables.backend->registers, *tables.cpu),
          behaviour(*tables.cpu, source, *tables.backend->instructions),
          listener(mca_width(&tables))
    {
        /* The defaults of llvm-mca: sizes from the model, and loads that never wait for stores. */
        llvm::mca::PipelineOptions options(0, 0, mca_width(&tables), 0, 0, 0, true);
        stages = tables.cpu->getSchedModel().isOutOfOrder()
                     ? context.createDefaultPipeline(options, source, behaviour)
                     : takt::in_order_pipeline(context, source, behaviour);
        stages->addEventListener(&listener);
        source.setOnInstFreedCallback([](llvm::mca::Instruction *recycled) {
            if (static_cast<mca_form *>(recycled)->is_free_move)
                recycled->setOptimizableMove();
        });
    }

    bool is_spent() const
    {
        return fed == pipeline_life;
    }

    void feed(mca_form *form, mca_slots *slots)
    {
        listener.expect(slots);
        source.addRecycledInst(form);
        if (++fed % batch == 0)
            run();
    }

    uint64_t finish()
    {
        source.endOfStream();
        run();
        return listener.charged();
    }

  private:
    /* MCA's stages have no error but the pause for more instructions. */
    void run()
    {
        llvm::handleAllErrors(stages->run().takeError(), [](const llvm::mca::InstStreamPause &) {});
    }

    llvm::mca::IncrementalSourceMgr source;
    llvm::mca::Context context;
    llvm::mca::CustomBehaviour behaviour;
    takt::SlotListener listener;
    std::unique_ptr<llvm::mca::Pipeline> stages;
    unsigned fed = 0;
};

} // namespace

struct mca_core {
    const mca *tables;
    std::unique_ptr<Pipeline> pipeline;
    uint64_t charged; /* by earlier pipelines */
};

mca *mca_new(const arch *arch, const char *llvm_cpu, error *error)
{
    static std::once_flag registered;
    std::call_once(registered, LLVMInitializeX86TargetMCA);
    auto backend = takt::Backend::open(arch, error);
    if (!backend)
        return nullptr;
    auto tables = std::make_unique<mca>(std::move(backend), llvm_cpu);
    std::unique_ptr<assembler, void (*)(assembler *)> writer(assembler_new(arch, error),
                                                             assembler_free);
    assembly no_op{};
    if (writer && tables->cpu->getSchedModel().hasInstrSchedModel() &&
        assembler_assemble(writer.get(), arch->llvm.no_op != nullptr ? arch->llvm.no_op : "nop",
                           &no_op, error))
        tables->no_op = mca_describe(tables.get(), MODE_USUAL, no_op.bytes, no_op.size);
    if (tables->no_op == nullptr) {
        error_set(error, "LLVM has no model of %s that MCA can run", llvm_cpu);
        error_advise(error, "choose another CPU, or --engine fast");
        return nullptr;
    }
    return tables.release();
}

void mca_free(mca *mca)
{
    delete mca;
}

unsigned mca_width(const mca *mca)
{
    return mca->cpu->getSchedModel().IssueWidth;
}

mca_form *mca_describe(mca *mca, unsigned mode, const uint8_t *bytes, size_t size)
{
    const llvm::MCInstrInfo &instructions = *mca->backend->instructions;
    llvm::MCInst inst;
    unsigned decoded = 0;
    /* InstrBuilder reads every operand that the opcode lists, without looking. */
    if (!mca->backend->decode({bytes, size}, inst, decoded, mode) || decoded != size ||
        inst.getNumOperands() < instructions.get(inst.getOpcode()).getNumOperands())
        return nullptr;
    /* LLVM lists this no-op as microcode, at 100 cycles, and it may start every function. */
    if (instructions.getName(inst.getOpcode()).starts_with("ENDBR"))
        return mca->no_op;

    auto built = mca->builder.createInstruction(inst, {});
    if (!built) {
        llvm::consumeError(built.takeError());
        return nullptr;
    }
    /* Some entries ask for more units than MCA finds even in an idle core, and would never issue.
     */
    if (mca->idle_units.checkAvailability((*built)->getDesc()) != 0)
        return nullptr;
    if (mca->finisher) {
#if LLVM_VERSION_MAJOR >= 22
        mca->finisher->postProcessInstruction(**built, inst);
#else
        mca->finisher->postProcessInstruction(*built, inst);
#endif
    }
    return &mca->forms.emplace_back(**built);
}

mca_form *mca_no_op(const mca *mca)
{
    return mca->no_op;
}

unsigned mca_form_uops(const mca_form *form)
{
    return form->getNumMicroOps();
}

mca_core *mca_core_new(const mca *mca)
{
    return new mca_core{mca, nullptr, 0};
}

void mca_core_feed(mca_core *core, mca_form *form, mca_slots *slots)
{
    if (!core->pipeline)
        core->pipeline = std::make_unique<Pipeline>(*core->tables);
    core->pipeline->feed(form, slots);
    if (core->pipeline->is_spent()) {
        core->charged += core->pipeline->finish();
        core->pipeline.reset();
    }
}

uint64_t mca_core_finish(mca_core *core)
{
    uint64_t charged = core->charged + (core->pipeline ? core->pipeline->finish() : 0);
    delete core;
    return charged;
}
