#include "views/render/noise.h"

#include "views/render/units.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>

enum {
    MAX_ROWS = 12,
    LONGEST_BAR = 40,
};

struct bar {
    char label[48];
    uint64_t count;
};

static size_t make_bars(const struct histogram *histogram, uint64_t step, struct bar *bars)
{
    uint64_t low = histogram_quantile(histogram, 0), high = histogram_quantile(histogram, 0.99);
    /* No finer than the histogram's own bins. */
    uint64_t finest = MAX((high - low) / MAX_ROWS, high / (2 * HISTOGRAM_OCTAVE) * 2);
    uint64_t width = (finest / step + 1) * step;
    size_t count = 0;
    for (; low <= high; low += width, count++) {
        struct bar *bar = &bars[count];
        bar->count = histogram_count(histogram, low, low + width - 1);
        if (width == 1)
            g_snprintf(bar->label, sizeof bar->label, "%" PRIu64, low);
        else
            g_snprintf(bar->label, sizeof bar->label, "%" PRIu64 "-%" PRIu64, low, low + width - 1);
    }
    bars[count].count = histogram_count(histogram, low, UINT64_MAX);
    g_snprintf(bars[count].label, sizeof bars[count].label, "%" PRIu64 "+", low);
    return count + (bars[count].count > 0);
}

void noise_print_distribution(const struct histogram *histogram, uint64_t step,
                              const struct output *output)
{
    struct bar bars[MAX_ROWS + 1];
    size_t count = make_bars(histogram, step, bars), label_width = 0;
    uint64_t max = 1;
    for (const struct bar *bar = bars; bar < bars + count; bar++) {
        max = MAX(max, bar->count);
        label_width = MAX(label_width, strlen(bar->label));
    }
    if (output->format == FORMAT_MARKDOWN)
        fputs("```\n", output->file);
    for (const struct bar *bar = bars; bar < bars + count; bar++) {
        size_t length = (size_t)ceil(LONGEST_BAR * (double)bar->count / (double)max);
        g_autofree char *line = g_strnfill(length, '#');
        fprintf(output->file, "  %*s %6s |%s\n", (int)label_width, bar->label,
                units_share((double)bar->count / (double)histogram->total).text, line);
    }
    if (output->format == FORMAT_MARKDOWN)
        fputs("```\n\n", output->file);
}
