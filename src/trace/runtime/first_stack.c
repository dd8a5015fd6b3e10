#include "trace/runtime/first_stack.h"

#include "trace/agent/hermetic_machine.h"
#include "trace/agent/host.h"
#include "trace/agent/stack_limit.h"
#include "trace/runtime/layout.h"
#include "trace/runtime/memory.h"
#include "trace/runtime/processor.h"
#include "trace/runtime/random_page.h"
#include "trace/runtime/regions.h"

#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#define PLATFORM "x86_64\0" /* padded to a word */

enum {
    STACK_ALIGNMENT = 16,
    CLOCK_TICKS = 100,
};

struct first_stack first_stack;
static uint64_t bottom;

static int64_t extend(uint64_t bytes, int protection)
{
    const uint64_t most = layout.stack_room - (1 << 20); /* an overflow must meet a gap */
    uint64_t wanted = layout.stack_top - page_ceiling(stack_min(bytes, most));
    if (wanted >= bottom)
        return 0;
    int64_t result = memory_map(
        wanted, bottom - wanted, protection,
        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK | MAP_FIXED_NOREPLACE, -1, 0);
    if (result >= 0)
        bottom = wanted;
    return result;
}

void first_stack_follow_limit(void)
{
    const struct region *top = regions_at(layout.stack_top - 1);
    if (top)
        extend(stack_limit_bytes(), top->protection);
}

static uint64_t push(const void *bytes, size_t size)
{
    first_stack.pointer -= size;
    memcpy(as_pointer(first_stack.pointer), bytes, size);
    return first_stack.pointer;
}

static size_t count_of(char *const *strings)
{
    size_t count = 0;
    while (strings[count])
        count++;
    return count;
}

static struct byte_range push_strings(char *const *strings)
{
    uint64_t end = first_stack.pointer;
    for (size_t i = count_of(strings); i-- > 0;)
        push(strings[i], strlen(strings[i]) + 1);
    return (struct byte_range){first_stack.pointer, end};
}

static uint64_t *list_strings(uint64_t *word, struct byte_range strings)
{
    for (uint64_t at = strings.start; at < strings.end; at += strlen(as_pointer(at)) + 1)
        *word++ = at;
    *word++ = 0;
    return word;
}

static uint64_t shown_id(uint64_t id)
{
    return host.settings.is_hermetic ? MACHINE_USER : id;
}

/* Linux allows an exec less than the 8 MiB that a stack has at least, so all of it fits. */
bool first_stack_build(uint64_t bytes, const struct loaded_program *program, const char *path,
                       char *const *arguments, char *const *environment)
{
    bottom = layout.stack_top;
    int64_t result =
        extend(bytes, PROT_READ | PROT_WRITE | (program->has_executable_stack ? PROT_EXEC : 0));
    if (result < 0) {
        errno = (int)-result;
        return false;
    }
    first_stack.pointer = layout.stack_top - sizeof(uint64_t);
    uint64_t name = push(path, strlen(path) + 1);
    first_stack.environment = push_strings(environment);
    first_stack.arguments = push_strings(arguments);
    uint64_t platform = push(PLATFORM, sizeof PLATFORM);
    uint64_t end = (first_stack.pointer & -STACK_ALIGNMENT) - RANDOM_BYTES;
    uint64_t random = random_page_fill(end), hwcap2 = processor_hwcap2();
    const uint64_t vector[][2] = {
        {AT_PHDR, program->headers},
        {AT_PHENT, sizeof(Elf64_Phdr)},
        {AT_PHNUM, program->header_count},
        {AT_PAGESZ, PAGE_BYTES},
        {AT_BASE, program->interpreter_base},
        {AT_FLAGS, 0},
        {AT_ENTRY, program->entry},
        {AT_UID, shown_id(getuid())},
        {AT_EUID, shown_id(geteuid())},
        {AT_GID, shown_id(getgid())},
        {AT_EGID, shown_id(getegid())},
        {AT_HWCAP, processor_hwcap()},
        {AT_CLKTCK, CLOCK_TICKS},
        {AT_RANDOM, random},
        {AT_SECURE, 0},
        {AT_EXECFN, name},
        {AT_PLATFORM, platform},
        {hwcap2 ? AT_HWCAP2 : AT_NULL, hwcap2},
        {AT_NULL, 0},
    };
    size_t vector_bytes = sizeof vector - (hwcap2 ? 0 : sizeof *vector);
    size_t words = 1 + count_of(arguments) + 1 + count_of(environment) + 1;
    first_stack.pointer = (end - vector_bytes - words * sizeof(uint64_t)) & -STACK_ALIGNMENT;
    uint64_t *word = as_pointer(first_stack.pointer);
    *word++ = count_of(arguments);
    word = list_strings(list_strings(word, first_stack.arguments), first_stack.environment);
    memcpy(word, vector, vector_bytes);
    first_stack.auxiliary_vector =
        (struct byte_range){(uintptr_t)word, (uintptr_t)word + vector_bytes};
    return random != 0;
}
