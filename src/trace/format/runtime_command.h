/* SPDX-License-Identifier: MIT */
/* How the host starts the native tracer's runtime, which loads the program into its own process:
 *
 *   takt-runtime -s STACK_BYTES control=ID [NAME=VALUE]... -- PATH ARGV0 [ARGUMENT]...
 *
 * The names are those of the plugin's arguments, and sysroot. Until the program starts, stderr is a
 * log, whose last line says why it could not. */
#ifndef TAKT_TRACE_FORMAT_RUNTIME_COMMAND_H
#define TAKT_TRACE_FORMAT_RUNTIME_COMMAND_H

#define RUNTIME_NAME "takt-runtime"
#define RUNTIME_SYSROOT_ARGUMENT "sysroot="

/* Comes before each of the program's variables, so that none acts on the runtime or its loader. */
#define RUNTIME_VARIABLE_PREFIX "+"

/* The offsets by which a result_place names registers. */
enum {
    RUNTIME_INTEGERS = 0,
    RUNTIME_INTEGER_STRIDE = 8,
    RUNTIME_VECTORS = 256,
    RUNTIME_VECTOR_STRIDE = 64,
};

#endif
