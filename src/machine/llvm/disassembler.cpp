#include "machine/llvm/backends.h"

extern "C" {
#include "machine/llvm/disassembler.h"
}

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/raw_ostream.h>

struct disassembler {
    std::unique_ptr<takt::Backend> backend;
    std::unique_ptr<llvm::MCInstPrinter> printer;
    const arch *architecture;
    std::string text;
    uint64_t end = 0;  /* of the last instruction, */
    unsigned mode = 0; /* and its mode */
};

namespace
{

/* A prefix such as LOCK decodes as an instruction of its own, so this goes on to the last byte. */
bool print_instruction(const disassembler &self, llvm::ArrayRef<uint8_t> bytes, uint64_t address,
                       llvm::raw_ostream &out)
{
    const takt::Backend &backend = self.backend->in_mode(self.mode);
    while (!bytes.empty()) {
        llvm::MCInst instruction;
        uint64_t size = 0;
        if (!backend.read(bytes, address, instruction, size, address == self.end) || size == 0 ||
            size > bytes.size())
            return false;
        /* An x86 branch is relative to its own end. */
        uint64_t origin = self.backend->triple.isX86() ? address + size : address;
        self.printer->printInst(&instruction, origin, "", *backend.universal, out);
        out << ' ';
        bytes = bytes.drop_front(size);
        address += size;
    }
    return true;
}

std::string byte_directive(llvm::ArrayRef<uint8_t> bytes)
{
    std::string text = ".byte ";
    llvm::raw_string_ostream out(text);
    llvm::ListSeparator separator;
    for (uint8_t byte : bytes)
        out << separator << llvm::format_hex(byte, 4);
    return text;
}

} // namespace

struct disassembler *disassembler_new(const struct arch *arch, struct error *error)
{
    auto backend = takt::Backend::open(arch, error);
    if (!backend)
        return nullptr;
    std::unique_ptr<llvm::MCInstPrinter> printer(backend->target->createMCInstPrinter(
        backend->triple, backend->syntax->getAssemblerDialect(), *backend->syntax,
        *backend->instructions, *backend->registers));
    printer->setPrintImmHex(true);
    printer->setPrintBranchImmAsAddress(true);
    return new disassembler{std::move(backend), std::move(printer), arch, {}};
}

void disassembler_free(struct disassembler *disassembler)
{
    delete disassembler;
}

const char *disassembler_text(struct disassembler *disassembler, const uint8_t *bytes, size_t size,
                              uint64_t address)
{
    unsigned mode = arch_guess_mode(disassembler->architecture, bytes, size, address);
    /* A word that could be in either mode is in that of the instruction just before it. */
    bool may_be_either = size == 4 && bytes[1] >= 0xe8;
    if (address == disassembler->end && address != 0 && may_be_either)
        mode = disassembler->mode;
    return disassembler_text_in(disassembler, mode, bytes, size, address);
}

const char *disassembler_text_in(struct disassembler *disassembler, unsigned mode,
                                 const uint8_t *bytes, size_t size, uint64_t address)
{
    disassembler->mode = mode;
    std::string printed;
    llvm::raw_string_ostream out(printed);
    if (print_instruction(*disassembler, {bytes, size}, address, out)) {
        llvm::SmallVector<llvm::StringRef, 8> words;
        llvm::SplitString(printed, words);
        disassembler->text = llvm::join(words, " ");
    } else {
        disassembler->text = byte_directive({bytes, size});
    }
    disassembler->end = address + size;
    return disassembler->text.c_str();
}
