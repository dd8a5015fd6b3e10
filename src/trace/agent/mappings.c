/* SPDX-License-Identifier: MIT */
#include "trace/agent/mappings.h"

#include "trace/agent/host.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct range {
    uint64_t start, end; /* guest addresses */
    uint64_t file_offset;
    uint32_t mapping;
};

enum {
    CACHED_RANGES = 1024
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct range ranges[CACHED_RANGES];
static size_t range_count;
static uint32_t mapping_count;
static uint32_t loader_mapping = CODE_NO_MAPPING;

static uint32_t send_mapping(const char *path, uint64_t inode)
{
    static union code_record record;
    size_t length = strcspn(path, "\n");
    if (path[0] != '/' || length >= CODE_PATH_BYTES)
        return CODE_NO_MAPPING;
    record.header.kind = CODE_MAPPING;
    record.header.bytes = offsetof(struct code_mapping_record, path) + length + 1;
    record.mapping.inode = inode;
    memcpy(record.mapping.path, path, length);
    record.mapping.path[length] = '\0';
    host_send_code(&record);
    const char *name = strrchr(record.mapping.path, '/');
    if (strstr(name, "/ld-linux") || strstr(name, "/ld64.so") || strstr(name, "/ld.so"))
        loader_mapping = mapping_count;
    return mapping_count++;
}

bool mappings_is_loader(uint32_t mapping)
{
    return mapping != CODE_NO_MAPPING && mapping == loader_mapping;
}

static char *skip_field(char *text)
{
    text += strspn(text, " ");
    return text + strcspn(text, " ");
}

/* A line is: start-end permissions offset device inode path. */
static bool parse_if_holding(char *line, uintptr_t host_address, struct range *range)
{
    range->start = strtoull(line, &line, 16);
    range->end = strtoull(line + 1, &line, 16);
    if (host_address < range->start || host_address >= range->end)
        return false;
    range->file_offset = strtoull(skip_field(line), &line, 16);
    uint64_t inode = strtoull(skip_field(line), &line, 10);
    range->mapping = send_mapping(line + strspn(line, " "), inode);
    return true;
}

static bool read_range(uint64_t address, uintptr_t host_address, struct range *range)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return false;
    char *line = NULL;
    size_t capacity = 0;
    bool found = false;
    while (!found && getline(&line, &capacity, maps) > 0)
        found = parse_if_holding(line, host_address, range);
    free(line);
    (void)fclose(maps);
    if (found) {
        uint64_t guest_base = host_address - address;
        range->start -= guest_base;
        range->end -= guest_base;
    }
    return found;
}

static const struct range *find_range(uint64_t address, uintptr_t host_address)
{
    for (size_t i = range_count; i-- > 0;)
        if (address - ranges[i].start < ranges[i].end - ranges[i].start)
            return &ranges[i];
    if (range_count == CACHED_RANGES)
        range_count = 0;
    return read_range(address, host_address, &ranges[range_count]) ? &ranges[range_count++] : NULL;
}

void mappings_locate(struct code_block_record *block, uintptr_t host_address)
{
    pthread_mutex_lock(&lock);
    const struct range *range = find_range(block->address, host_address);
    bool is_in_file = range && range->mapping != CODE_NO_MAPPING;
    block->mapping = is_in_file ? range->mapping : CODE_NO_MAPPING;
    block->file_offset = is_in_file ? range->file_offset + (block->address - range->start) : 0;
    pthread_mutex_unlock(&lock);
}

void mappings_invalidate(uint64_t address, uint64_t length)
{
    pthread_mutex_lock(&lock);
    for (size_t i = range_count; i-- > 0;)
        if (address < ranges[i].end && ranges[i].start < address + length)
            ranges[i] = ranges[--range_count];
    pthread_mutex_unlock(&lock);
}

void mappings_lock(void)
{
    pthread_mutex_lock(&lock);
}

void mappings_unlock(void)
{
    pthread_mutex_unlock(&lock);
}
