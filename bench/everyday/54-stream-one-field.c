/* One field of each record is updated with a streaming store. */
#include "tables.h"

#include <emmintrin.h>

static void stamp(bool streams)
{
    enum {
        RECORDS = 65536
    };
    struct {
        int time, rest[15];
    } *records = filled_table(RECORDS * sizeof *records, true);
    for (int pass = 0; pass < 60; pass++) {
        for (int i = 0; i < RECORDS; i++) {
            if (streams)
                _mm_stream_si32(&records[i].time, pass);
            else
                records[i].time = pass;
        }
        _mm_sfence();
        KEEP(records);
    }
}

static void before(void)
{
    stamp(false);
}

static void after(void)
{
    stamp(true);
}
