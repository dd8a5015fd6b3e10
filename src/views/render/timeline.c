#include "views/render/timeline.h"

void timeline_print_legend(const struct output *output)
{
    output_line(output, STYLE_FAINT,
                "  timeline: D dispatched, = waits for a value, p for a port, e executes, "
                "- waits to retire, R retired");
}

static char stage_at(const struct timeline_row *row, uint64_t cycle, char blank)
{
    if (cycle < row->dispatch || cycle > row->retire)
        return blank;
    if (cycle == row->retire)
        return 'R';
    if (cycle >= row->issue && cycle < row->done)
        return 'e';
    if (cycle == row->dispatch)
        return 'D';
    return cycle >= row->done ? '-' : cycle < row->ready ? '=' : 'p';
}

void timeline_draw(FILE *file, const struct timeline_row *row, uint64_t first, unsigned width)
{
    for (unsigned column = 0; column < width; column++)
        fputc(stage_at(row, first + column, column % 5 ? ' ' : '.'), file);
}
