/* Parses and minifies JSON with simdjson's routines for Ice Lake. */
#include "../kernel.h"

#include <simdjson.h>

uint64_t kernel_call(const void *input, size_t size)
{
    static const bool is_wide = simdjson::get_active_implementation()->name() == "icelake";
    static simdjson::dom::parser parser;
    static char minified[1 << 16];
    const auto *text = static_cast<const char *>(input);
    size_t length = 0;
    require(is_wide && size < sizeof minified);
    require(parser.parse(text, size).error() == simdjson::SUCCESS);
    require(simdjson::minify(text, size, minified, length) == simdjson::SUCCESS);
    return length;
}
