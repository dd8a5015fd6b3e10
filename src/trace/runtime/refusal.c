#include "trace/runtime/refusal.h"

#include "trace/agent/host.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void refuse(const char *format, ...)
{
    struct doorbell *doorbell = host.doorbell;
    uint32_t none = REFUSAL_NONE;
    if (atomic_compare_exchange_strong(&doorbell->refusal_state, &none, REFUSAL_BEGUN)) {
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(doorbell->refusal, sizeof doorbell->refusal, format, arguments);
        va_end(arguments);
        atomic_store(&doorbell->refusal_state, REFUSAL_WRITTEN);
    }
    doorbell_ring(doorbell);
    _Exit(EXIT_FAILURE);
}
