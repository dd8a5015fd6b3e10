/* SPDX-License-Identifier: MIT */
/* The tracers, as options, traces and profiles name them. */
#ifndef TAKT_TRACE_FORMAT_TRACER_NAMES_H
#define TAKT_TRACE_FORMAT_TRACER_NAMES_H

#define TRACER_NATIVE "native"
#define TRACER_QEMU "qemu"
#define TRACER_FILE "file" /* a replay */

#endif
