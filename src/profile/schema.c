#include "profile/schema.h"

#define ID "id INTEGER PRIMARY KEY, "
#define CPU "cpu INTEGER NOT NULL REFERENCES cpus"

const struct table_shape table_shapes[TABLE_COUNT] = {
    [TABLE_RUN] = {"run",
                   "arch TEXT NOT NULL, engine TEXT NOT NULL, model_version INTEGER NOT NULL, "
                   "takt_version TEXT NOT NULL, qemu_version TEXT, llvm_version TEXT, "
                   "guest_cpu TEXT, only_main INTEGER NOT NULL, exit_status INTEGER NOT NULL, "
                   "complete INTEGER NOT NULL, deterministic INTEGER NOT NULL",
                   false},
    [TABLE_RUN_LISTS] = {"run_lists",
                         "list TEXT NOT NULL, position INTEGER NOT NULL, text TEXT NOT NULL",
                         false},
    [TABLE_COST_NAMES] = {"cost_names", "name TEXT NOT NULL", false},
    [TABLE_CPUS] = {"cpus", ID "name TEXT NOT NULL, digest TEXT NOT NULL, clock_ghz REAL", false},
    [TABLE_TOTALS] = {"totals", CPU, true},
    [TABLE_STALL_DETAILS] = {"stall_details",
                             CPU ", stall TEXT NOT NULL, name TEXT NOT NULL, "
                                 "cycles INTEGER NOT NULL",
                             false},
    [TABLE_OBJECTS] = {"objects", ID "path TEXT, build_id TEXT, is_main INTEGER NOT NULL", false},
    [TABLE_FILES] = {"files", ID "path TEXT NOT NULL", false},
    [TABLE_FUNCTIONS] = {"functions",
                         ID "object INTEGER NOT NULL REFERENCES objects, address INTEGER NOT NULL, "
                            "bytes INTEGER, symbol TEXT, file INTEGER REFERENCES files, "
                            "line INTEGER",
                         false},
    [TABLE_FUNCTION_COSTS] = {"function_costs",
                              "function INTEGER NOT NULL REFERENCES functions, " CPU, true},
    [TABLE_THREADS] = {"threads", ID "process INTEGER NOT NULL", false},
    [TABLE_THREAD_COSTS] = {"thread_costs", "thread INTEGER NOT NULL REFERENCES threads, " CPU,
                            true},
    [TABLE_CODE] = {"code",
                    ID "function INTEGER NOT NULL REFERENCES functions, instructions BLOB NOT NULL",
                    false},
    [TABLE_CODE_COSTS] = {"code_costs",
                          "code INTEGER NOT NULL REFERENCES code, " CPU ", costs BLOB NOT NULL",
                          false},
};
