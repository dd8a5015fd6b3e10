#include "machine/llvm/backends.h"

extern "C" {
#include "machine/llvm/assembler.h"
}

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/BinaryFormat/ELF.h>
#include <llvm/MC/MCAsmBackend.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCObjectWriter.h>
#include <llvm/MC/MCParser/MCAsmParser.h>
#include <llvm/MC/MCParser/MCTargetAsmParser.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/Object/ELFTypes.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/raw_ostream.h>

struct assembler {
    std::unique_ptr<takt::Backend> backend;
    llvm::Regex att_operand{
        "^[^#]*(%[a-z]|[$][-0-9])",
        llvm::Regex::RegexFlags(llvm::Regex::IgnoreCase | llvm::Regex::Newline)};
    std::vector<uint8_t> code;
    std::vector<relocation> relocations;
    llvm::StringMap<size_t> labels;
};

namespace
{

using namespace llvm::ELF;

enum Dialect {
    DIALECT_USUAL,
    DIALECT_INTEL
};

/* The first error in a text. */
struct Fault {
    std::string message;
    unsigned line = 0, column = 0;

    void note(const llvm::SMDiagnostic &diagnostic)
    {
        if (diagnostic.getKind() != llvm::SourceMgr::DK_Error || !message.empty())
            return;
        message = diagnostic.getMessage();
        line = std::max(diagnostic.getLineNo(), 0);
        column = line ? diagnostic.getColumnNo() + 1 : 0;
    }
};

bool write_object(const takt::Backend &backend, const char *text, Dialect dialect,
                  llvm::SmallVectorImpl<char> &object, Fault &fault)
{
    llvm::SourceMgr sources;
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text), llvm::SMLoc());
    sources.setDiagHandler([](const llvm::SMDiagnostic &diagnostic,
                              void *first) { static_cast<Fault *>(first)->note(diagnostic); },
                           &fault);
    const llvm::MCSubtargetInfo &subtarget = *backend.universal;
    llvm::MCContext context(backend.triple, backend.syntax.get(), backend.registers.get(),
                            &subtarget, &sources, &backend.options);
    context.setDiagnosticHandler(
        [&](const llvm::SMDiagnostic &diagnostic, auto &&...) { fault.note(diagnostic); });
    const llvm::Target &target = *backend.target;
    std::unique_ptr<llvm::MCObjectFileInfo> sections(target.createMCObjectFileInfo(context, false));
    context.setObjectFileInfo(sections.get());

    llvm::raw_svector_ostream out(object);
    std::unique_ptr<llvm::MCAsmBackend> fixer(
        target.createMCAsmBackend(subtarget, *backend.registers, backend.options));
    auto writer = fixer->createObjectWriter(out);
    std::unique_ptr<llvm::MCCodeEmitter> emitter(
        target.createMCCodeEmitter(*backend.instructions, context));
    std::unique_ptr<llvm::MCStreamer> streamer(
        target.createMCObjectStreamer(backend.triple, context, std::move(fixer), std::move(writer),
                                      std::move(emitter), subtarget));
    std::unique_ptr<llvm::MCAsmParser> parser(
        llvm::createMCAsmParser(sources, context, *streamer, *backend.syntax));
    std::unique_ptr<llvm::MCTargetAsmParser> target_parser(
        target.createMCAsmParser(subtarget, *parser, *backend.instructions, backend.options));
    parser->setAssemblerDialect(dialect);
    parser->setTargetParser(*target_parser);
    return !parser->Run(false) && fault.message.empty();
}

template <typename Record> Record record_at(llvm::StringRef object, uint64_t start, size_t index)
{
    Record record;
    memcpy(&record, object.data() + start + index * sizeof record, sizeof record);
    return record;
}

/* Each section, and each symbol that is in none, gets 16 MiB of its own. */
template <typename Elf> uint64_t made_up_address(const typename Elf::Sym &symbol, size_t index)
{
    constexpr unsigned spacing = 24;
    if (symbol.isUndefined() || symbol.isCommon())
        return (uint64_t{SHN_HIRESERVE} + index) << spacing;
    return (uint64_t{symbol.st_shndx} << spacing) + symbol.st_value;
}

template <typename Elf>
void read_relocations(assembler &self, llvm::StringRef object, const typename Elf::Shdr &table,
                      uint64_t symbols, size_t start)
{
    for (size_t i = 0; i < table.sh_size / table.sh_entsize; i++) {
        auto entry =
            record_at<typename Elf::Rel>(object, table.sh_offset + i * table.sh_entsize, 0);
        int64_t addend = 0;
        if (table.sh_type == SHT_RELA)
            addend = record_at<typename Elf::Rela>(object, table.sh_offset, i).r_addend;
        /* One with no symbol only allows a linker to shorten the code. */
        if (const size_t index = entry.getSymbol(false)) {
            auto symbol = record_at<typename Elf::Sym>(object, symbols, index);
            self.relocations.push_back(
                {start + entry.r_offset, made_up_address<Elf>(symbol, index) + addend});
        }
    }
}

/* Takes the code, its labels and its relocations from the ELF object. */
template <typename Elf> void read_object_as(assembler &self, llvm::StringRef object)
{
    auto header = record_at<typename Elf::Ehdr>(object, 0, 0);
    auto section = [&](size_t i) {
        return record_at<typename Elf::Shdr>(object, header.e_shoff, i);
    };
    auto is_code = [&](size_t i) {
        return i < header.e_shnum && section(i).sh_type == SHT_PROGBITS &&
               (section(i).sh_flags & SHF_EXECINSTR);
    };
    std::vector<size_t> starts;
    for (size_t i = 0; i < header.e_shnum; i++) {
        starts.push_back(self.code.size());
        llvm::StringRef contents = object.substr(section(i).sh_offset, section(i).sh_size);
        if (is_code(i))
            self.code.insert(self.code.end(), contents.bytes_begin(), contents.bytes_end());
    }
    for (size_t i = 0; i < header.e_shnum; i++) {
        auto table = section(i);
        if ((table.sh_type == SHT_RELA || table.sh_type == SHT_REL) && is_code(table.sh_info))
            read_relocations<Elf>(self, object, table, section(table.sh_link).sh_offset,
                                  starts[table.sh_info]);
        if (table.sh_type != SHT_SYMTAB)
            continue;
        const char *names = object.data() + section(table.sh_link).sh_offset;
        for (size_t j = 0; j < table.sh_size / sizeof(typename Elf::Sym); j++) {
            auto symbol = record_at<typename Elf::Sym>(object, table.sh_offset, j);
            if (is_code(symbol.st_shndx))
                self.labels[names + symbol.st_name] = starts[symbol.st_shndx] + symbol.st_value;
        }
    }
    llvm::sort(self.relocations, [](auto &a, auto &b) { return a.offset < b.offset; });
}

void read_object(assembler &self, llvm::StringRef object)
{
    using namespace llvm::object;
    bool is_big_endian = object[EI_DATA] == ELFDATA2MSB;
    if (object[EI_CLASS] == ELFCLASS64)
        (is_big_endian ? read_object_as<ELF64BE> : read_object_as<ELF64LE>)(self, object);
    else
        (is_big_endian ? read_object_as<ELF32BE> : read_object_as<ELF32LE>)(self, object);
}

} // namespace

struct assembler *assembler_new(const struct arch *arch, struct error *error)
{
    auto self = std::make_unique<assembler>();
    self->backend = takt::Backend::open(arch, error);
    return self->backend ? self.release() : nullptr;
}

void assembler_free(struct assembler *assembler)
{
    delete assembler;
}

bool assembler_assemble(struct assembler *assembler, const char *text, struct assembly *assembly,
                        struct error *error)
{
    *assembly = {};
    assembler->code.clear();
    assembler->relocations.clear();
    assembler->labels.clear();
    const takt::Backend &backend = *assembler->backend;
    llvm::SmallString<2048> object;
    Fault fault, second_fault;
    /* Intel's goes first, as AT&T's would take `push rax` for a push from memory at `rax`. */
    bool may_be_intel = backend.triple.isX86() && !assembler->att_operand.match(text);
    bool is_written =
        write_object(backend, text, may_be_intel ? DIALECT_INTEL : DIALECT_USUAL, object, fault);
    if (!is_written && may_be_intel) {
        object.clear();
        is_written = write_object(backend, text, DIALECT_USUAL, object, second_fault);
    }
    if (!is_written) {
        assembly->error_line = fault.line;
        assembly->error_column = fault.column;
        return error_set(error, "%s", fault.message.c_str());
    }
    read_object(*assembler, object);
    assembly->relocations = assembler->relocations.data();
    assembly->relocation_count = assembler->relocations.size();
    /* Arm's assembler marks the start of Thumb code with a symbol. */
    for (const auto &label : assembler->labels)
        if (backend.second && label.getKey().starts_with("$t"))
            assembly->mode = MODE_SECOND;
    assembly->bytes = assembler->code.data();
    assembly->size = assembler->code.size();
    return true;
}

bool assembler_label(const struct assembler *assembler, const char *name, size_t *offset)
{
    auto label = assembler->labels.find(name);
    if (label == assembler->labels.end())
        return false;
    *offset = label->second;
    return true;
}
