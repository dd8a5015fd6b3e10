#include "profile/call_tables.h"

#define NUMBER " INTEGER NOT NULL"
#define CALLED NUMBER " REFERENCES call_functions"
#define THREAD NUMBER " REFERENCES threads"
#define COSTS "calls" NUMBER ", instructions" NUMBER ", cycles" NUMBER

const struct table_shape call_table_shapes[CALL_TABLE_COUNT] = {
    [CALL_TABLE_FUNCTIONS] = {"call_functions",
                              "id INTEGER PRIMARY KEY, object" NUMBER " REFERENCES objects, "
                              "address" NUMBER ", " COSTS,
                              false},
    [CALL_TABLE_NODES] = {"call_nodes",
                          "id INTEGER PRIMARY KEY, parent INTEGER REFERENCES call_nodes, "
                          "function" CALLED ", thread" THREAD ", is_cut" NUMBER ", " COSTS,
                          false},
    [CALL_TABLE_EDGES] = {"call_edges", "caller" CALLED ", callee" CALLED ", " COSTS, false},
    [CALL_TABLE_SPANS] = {"call_spans",
                          "function" CALLED ", thread" THREAD ", depth" NUMBER ", start" NUMBER
                          ", cycles" NUMBER,
                          false},
    [CALL_TABLE_LIMITS] = {"call_limits", "shortest_span" NUMBER, false},
    [CALL_TABLE_VARIATIONS] = {"call_variations",
                               "function" CALLED ", calls" NUMBER ", min" NUMBER ", median" NUMBER
                               ", p99" NUMBER ", max" NUMBER ", is_exact" NUMBER
                               ", slowest_call" NUMBER ", slowest_start" NUMBER
                               ", slowest_thread" THREAD,
                               false},
};
