/* Ends the run, as the program does something that the native tracer cannot follow. */
#ifndef TAKT_TRACE_RUNTIME_REFUSAL_H
#define TAKT_TRACE_RUNTIME_REFUSAL_H

/* The text follows "it": "uses the instruction iretq". */
__attribute__((format(printf, 1, 2))) _Noreturn void refuse(const char *format, ...);

#endif
