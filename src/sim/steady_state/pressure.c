#include "sim/steady_state/pressure.h"

#include <math.h>

enum {
    SWEEPS = 64,
    MAX_CLASSES = 64,
};

/* All the work that can go to one set of ports. */
struct class {
    uint32_t ports;
    double cycles;
    double shares[MAX_PORTS];
};

/* Pours a class's work over its ports like water, so that the least busy fill first. */
static void pour(struct class *class, double *pressure)
{
    for (unsigned port = 0; port < MAX_PORTS; port++)
        pressure[port] -= class->shares[port];
    double level = INFINITY;
    for (double before = 0; level != before;) {
        double sum = class->cycles;
        unsigned below = 0;
        for (uint32_t rest = class->ports; rest; rest &= rest - 1) {
            double held = pressure[__builtin_ctz(rest)];
            sum += held <= level ? held : 0;
            below += held <= level;
        }
        before = level;
        level = below ? fmin(level, sum / below) : level;
    }
    for (uint32_t rest = class->ports; rest; rest &= rest - 1) {
        unsigned port = (unsigned)__builtin_ctz(rest);
        class->shares[port] = fmax(0, level - pressure[port]);
        pressure[port] += class->shares[port];
    }
}

static struct class *class_of(struct class *classes, size_t *count, uint32_t ports)
{
    for (size_t i = 0; i < *count; i++)
        if (classes[i].ports == ports)
            return &classes[i];
    /* No model has more sets of ports; if one does, the last class takes them. */
    if (*count < MAX_CLASSES)
        classes[(*count)++] = (struct class){.ports = ports};
    return &classes[*count - 1];
}

double pressure_spread(const struct demand *demands, size_t count, struct steady_state *state)
{
    struct class classes[MAX_CLASSES];
    size_t class_count = 0;
    for (size_t i = 0; i < count; i++)
        class_of(classes, &class_count, demands[i].ports)->cycles += demands[i].cycles;
    for (unsigned sweep = 0; sweep < SWEEPS; sweep++)
        for (size_t i = 0; i < class_count; i++)
            pour(&classes[i], state->pressure);

    for (size_t i = 0; i < count; i++) {
        const struct class *class = class_of(classes, &class_count, demands[i].ports);
        double *own =
            g_array_index(state->instructions, struct steady_instruction, demands[i].instruction)
                .pressure;
        for (unsigned port = 0; port < MAX_PORTS; port++)
            own[port] += class->shares[port] * demands[i].cycles / class->cycles;
    }
    double max = 0;
    for (unsigned port = 0; port < MAX_PORTS; port++) {
        state->pressure[port] = fmax(0, state->pressure[port]);
        max = fmax(max, state->pressure[port]);
    }
    for (unsigned port = 0; port < MAX_PORTS; port++)
        state->busiest_ports |= (uint32_t)(max > 0 && state->pressure[port] > 0.99 * max) << port;
    return max;
}
