/* A manifest of regions, and the value of --range.
 * Instruments: run/regions/region_manifest.c base/nearest.c */
#include "fuzz.h"
#include "run/regions/region_manifest.h"

static void prepare(void)
{
    fuzz_seed_text("{\"file\": \"a.out\", \"regions\": [{\"symbol\": \"g\"},\n"
                   " {\"symbol\": \"f\", \"description\": \"loop\", \"offsets\": [16, -8]}]}");
    fuzz_seed_text("\xef\xbb\xbf[{\"start\": \"0x1136\", \"end\": 4500, \"description\": \"\"}]");
    fuzz_seed_text("0x401136-0b101");
}

static void run(const char *input, size_t size)
{
    struct error error;
    g_autoptr(GArray) requests = region_requests_new();
    region_requests_add_range(requests, input, &error);
    region_requests_add_manifest(requests, fuzz_file(input, size), &error);
    for (unsigned i = 0; i < requests->len; i++) {
        const struct region_request *request = &g_array_index(requests, struct region_request, i);
        g_assert(request->name && (request->kind == REGION_ADDRESSES || request->symbol));
        fuzz_touch(request->name);
        fuzz_touch(request->symbol);
        fuzz_touch(request->file);
    }
}

FUZZ_TARGET(prepare, run)
