/* SPDX-License-Identifier: MIT */
#include "trace/agent/machine_files.h"

#include "trace/agent/hermetic.h"
#include "trace/agent/host.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool lists_cores(const char *path)
{
    return !strcmp(path, "/sys/devices/system/cpu/online") ||
           !strcmp(path, "/sys/devices/system/cpu/possible") ||
           !strcmp(path, "/sys/devices/system/cpu/present");
}

/* Every Go program reads it. */
static bool is_huge_page_size(const char *path)
{
    return host.settings.is_hermetic &&
           !strcmp(path, "/sys/kernel/mm/transparent_hugepage/hpage_pmd_size");
}

bool machine_file_is_fixed(const char *path)
{
    return (host.settings.cores && lists_cores(path)) || is_huge_page_size(path);
}

static void write_processor(FILE *to, const char *stanza, unsigned core)
{
    for (const char *line = stanza; *line && *line != '\n';) {
        int name = (int)strcspn(line, ":\n"), length = (int)strcspn(line, "\n");
        if (starts_with(line, "processor") || starts_with(line, "core id") ||
            starts_with(line, "apicid") || starts_with(line, "initial apicid"))
            (void)fprintf(to, "%.*s: %u\n", name, line, core);
        else if (starts_with(line, "siblings") || starts_with(line, "cpu cores"))
            (void)fprintf(to, "%.*s: %u\n", name, line, host.settings.cores);
        else
            (void)fprintf(to, "%.*s\n", length, line);
        line += length + (line[length] == '\n');
    }
    (void)fputc('\n', to);
}

/* Each is like the first. */
static void write_processors(FILE *to, const char *real)
{
    if (!starts_with(real, "processor")) {
        (void)fputs(real, to);
        return;
    }
    for (unsigned core = 0; core < host.settings.cores; core++)
        write_processor(to, real, core);
}

static void write_statistics(FILE *to, const char *real)
{
    for (const char *line = real; *line;) {
        int name = (int)strcspn(line, " \n"), length = (int)strcspn(line, "\n");
        if (!starts_with(line, "cpu") || !isdigit((unsigned char)line[3]))
            (void)fprintf(to, "%.*s\n", length, line);
        else if (line == strchr(real, '\n') + 1)
            for (unsigned core = 0; core < host.settings.cores; core++)
                (void)fprintf(to, "cpu%u%.*s\n", core, length - name, line + name);
        line += length + (line[length] == '\n');
    }
}

/* NULL if it cannot be read. Its position stays. */
static char *read_all(int descriptor)
{
    char *text = NULL, piece[4096];
    size_t size = 0;
    FILE *copy = open_memstream(&text, &size);
    if (!copy)
        return NULL;
    ssize_t got;
    for (off_t at = 0; (got = pread(descriptor, piece, sizeof piece, at)) > 0; at += got)
        (void)fwrite(piece, 1, (size_t)got, copy);
    if (fclose(copy) == 0 && got == 0)
        return text;
    free(text);
    return NULL;
}

static void replace(int descriptor, const char *text, size_t size)
{
    int file = memfd_create("takt", MFD_CLOEXEC);
    if (file < 0 || pwrite(file, text, size, 0) < 0 ||
        dup3(file, descriptor, fcntl(descriptor, F_GETFD) ? O_CLOEXEC : 0) < 0)
        hermetic_leak(LEAK_MACHINE_FILE);
    if (file >= 0)
        close(file);
}

static void rewrite(int descriptor, void (*write_text)(FILE *to, const char *real))
{
    char *real = read_all(descriptor), *text = NULL;
    size_t size = 0;
    FILE *to = real ? open_memstream(&text, &size) : NULL;
    if (to) {
        write_text(to, real);
        if (fclose(to) == 0)
            replace(descriptor, text, size);
    }
    free(text);
    free(real);
}

void machine_file_correct(const char *path, int descriptor)
{
    static const char huge_page[] = "2097152\n";
    char list[32] = "0\n";
    if (!host.settings.cores)
        return;
    if (lists_cores(path)) {
        if (host.settings.cores > 1)
            (void)snprintf(list, sizeof list, "0-%u\n", host.settings.cores - 1);
        replace(descriptor, list, strlen(list));
    } else if (is_huge_page_size(path)) {
        replace(descriptor, huge_page, strlen(huge_page));
    } else if (!strcmp(path, "/proc/cpuinfo")) {
        rewrite(descriptor, write_processors);
    } else if (!strcmp(path, "/proc/stat")) {
        rewrite(descriptor, write_statistics);
    }
}
