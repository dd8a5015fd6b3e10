/* SPDX-License-Identifier: MIT */
#include "trace/agent/hermetic_status.h"

#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum {
    LARGE_MAJOR = 0x800,
    BLOCK_BYTES = 4096,
    SECTOR_BYTES = 512,
};

/* The start of the guest's struct stat, in which only the middle depends on the architecture. */
struct guest_stat {
    uint64_t device, inode;
    uint32_t middle[8];
    uint64_t size;
    uint32_t block_size, unused;
    uint64_t sectors;
};

static struct places {
    unsigned links, mode, user, group;
} places;

static uint32_t user, group;

void status_prepare(bool is_x86)
{
    places = is_x86 ? (struct places){0, 2, 3, 4} : (struct places){1, 0, 2, 3};
    user = geteuid();
    group = getegid();
}

static void correct_owner(uint32_t *file_user, uint32_t *file_group)
{
    *file_user = *file_user == user ? 0 : *file_user;
    *file_group = *file_group == group ? 0 : *file_group;
}

void status_correct(char *guest_stat)
{
    struct guest_stat status;
    memcpy(&status, guest_stat, sizeof status);
    correct_owner(&status.middle[places.user], &status.middle[places.group]);
    status.device |= makedev(LARGE_MAJOR, 0);
    status.inode |= LARGE_INODE;
    status.block_size = BLOCK_BYTES;
    if (S_ISDIR(status.middle[places.mode])) {
        status.size = BLOCK_BYTES;
        status.sectors = BLOCK_BYTES / SECTOR_BYTES;
        status.middle[places.links] = 1; /* as where subdirectories are not counted */
    }
    memcpy(guest_stat, &status, sizeof status);
}

void status_correct_extended(struct statx *status)
{
    correct_owner(&status->stx_uid, &status->stx_gid);
    status->stx_dev_major |= LARGE_MAJOR;
    status->stx_ino |= LARGE_INODE;
    status->stx_blksize = BLOCK_BYTES;
    if (S_ISDIR(status->stx_mode)) {
        status->stx_size = BLOCK_BYTES;
        status->stx_blocks = BLOCK_BYTES / SECTOR_BYTES;
        status->stx_nlink = 1;
    }
}
