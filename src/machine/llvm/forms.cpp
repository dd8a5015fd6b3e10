#include "machine/llvm/backends.h"

extern "C" {
#include "machine/llvm/forms.h"
}

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCFixup.h>
#include <llvm/MC/MCInst.h>

#include <algorithm>

struct opcode_table {
    std::unique_ptr<takt::Backend> backend;
    std::unique_ptr<llvm::MCCodeEmitter> emitter;
    llvm::StringMap<unsigned> registers;
};

opcode_table *opcode_table_new(const arch *arch, error *error)
{
    auto table = std::make_unique<opcode_table>();
    table->backend = takt::Backend::open(arch, error);
    if (!table->backend)
        return nullptr;
    const takt::Backend &backend = *table->backend;
    table->emitter.reset(
        backend.target->createMCCodeEmitter(*backend.instructions, *backend.context));
    for (unsigned number = 1; number < backend.registers->getNumRegs(); number++)
        table->registers[backend.registers->getName(number)] = number;
    return table.release();
}

void opcode_table_free(opcode_table *table)
{
    delete table;
}

unsigned opcode_table_size(const opcode_table *table)
{
    return table->backend->instructions->getNumOpcodes();
}

const char *opcode_table_name(const opcode_table *table, unsigned opcode)
{
    return table->backend->instructions->getName(opcode).data();
}

bool opcode_table_shape(const opcode_table *table, unsigned opcode, opcode_shape *shape)
{
    /* x86 marks its pseudo-instructions by a form of 0, in the low bits of the target's flags. */
    constexpr uint64_t x86_form_mask = 127;
    const takt::Backend &backend = *table->backend;
    const llvm::MCInstrDesc &form = backend.instructions->get(opcode);
    if (form.isPseudo() || form.getNumOperands() > OPCODE_MAX_OPERANDS ||
        (backend.triple.isX86() && (form.TSFlags & x86_form_mask) == 0))
        return false;
    *shape = {};
    shape->name = backend.instructions->getName(opcode).data();
    shape->operand_count = form.getNumOperands();
    const llvm::MCRegisterInfo &registers = *backend.registers;
    for (unsigned i = 0; i < shape->operand_count; i++) {
        const llvm::MCOperandInfo &info = form.operands()[i];
        opcode_operand &operand = shape->operands[i];
        operand.is_memory = info.OperandType == llvm::MCOI::OPERAND_MEMORY;
        operand.is_written = i < form.getNumDefs();
        operand.tied_to = form.getOperandConstraint(i, llvm::MCOI::TIED_TO);
        if (!operand.is_memory && info.RegClass >= 0 &&
            static_cast<unsigned>(info.RegClass) < registers.getNumRegClasses())
            operand.register_class =
                registers.getRegClassName(&registers.getRegClass(info.RegClass));
    }
    return true;
}

size_t opcode_table_encode(const opcode_table *table, unsigned opcode, const operand_value *values,
                           uint8_t *bytes, size_t room)
{
    const takt::Backend &backend = *table->backend;
    llvm::MCInst inst;
    inst.setOpcode(opcode);
    for (const operand_value &value :
         llvm::ArrayRef(values, backend.instructions->get(opcode).getNumOperands()))
        inst.addOperand(
            value.register_name != nullptr
                ? llvm::MCOperand::createReg(table->registers.lookup(value.register_name))
                : llvm::MCOperand::createImm(value.immediate));
    llvm::SmallVector<char, 16> code;
    llvm::SmallVector<llvm::MCFixup, 2> fixups;
    table->emitter->encodeInstruction(inst, code, fixups, *backend.universal);
    if (code.size() > room)
        return 0;
    std::copy(code.begin(), code.end(), bytes);
    return code.size();
}
