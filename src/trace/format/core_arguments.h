/* SPDX-License-Identifier: MIT */
/* The plugin's arguments about the Arm core that a program is to see. Each has a number. */
#ifndef TAKT_TRACE_FORMAT_CORE_ARGUMENTS_H
#define TAKT_TRACE_FORMAT_CORE_ARGUMENTS_H

#define CORE_ADD_ARGUMENT "add-cores="    /* 1 under QEMU 7.2, which lacks the later Neoverses */
#define CORE_ZERO_ARGUMENT "zero-bytes="  /* that `dc zva` clears */
#define CORE_HWCAP_ARGUMENT "hide-hwcap=" /* bits to clear in AT_HWCAP */
#define CORE_HWCAP2_ARGUMENT "hide-hwcap2="

#endif
