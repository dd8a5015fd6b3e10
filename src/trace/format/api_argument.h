/* SPDX-License-Identifier: MIT */
#ifndef TAKT_TRACE_FORMAT_API_ARGUMENT_H
#define TAKT_TRACE_FORMAT_API_ARGUMENT_H

/* The plugin's last argument: the version of QEMU's plugin API that it is to claim. */
#define API_ARGUMENT "api="

#endif
