/* The numbers that describe a CPU to the model. Times are in core cycles. */
#ifndef TAKT_MACHINE_CPU_PARAMETERS_H
#define TAKT_MACHINE_CPU_PARAMETERS_H

/* X(name, kind, least, most, meaning). A FLAG is true or false, a COUNT whole, a REAL any number.
 */
#define CPU_PARAMETERS(X)                                                                          \
    X(clock_ghz, REAL, 0.001, 20, "the clock, for estimated time")                                 \
    X(in_order, FLAG, 0, 1, "instructions issue in program order")                                 \
    X(stalls_on_misses, FLAG, 0, 1, "and none issues while a load waits for its line")             \
    X(rename_width, COUNT, 1, 16, "fused micro-ops that enter the core in a cycle")                \
    X(uops_per_slot, COUNT, 1, 4, "of LLVM's micro-ops that share one place in that width")        \
    X(window, COUNT, 1, 2048, "fused micro-ops in flight: the reorder buffer")                     \
    X(scheduler, COUNT, 1, 1024, "micro-ops that can wait to issue, besides loads and stores")     \
    X(binds_ports, FLAG, 0, 1, "a micro-op is given its port at rename, not as it issues")         \
    X(port_patience, COUNT, 0, 100, "further cycles that an integer one waits for that port")      \
    X(store_buffer, COUNT, 1, 250, "stores in flight")                                             \
    X(eliminates_moves, FLAG, 0, 1, "a move between integer registers takes no time or port")      \
    X(eliminates_vector_moves, FLAG, 0, 1, "the same for vector registers")                        \
    X(eliminates_zeroing, FLAG, 0, 1, "and for setting a register to zero")                        \
    X(folds_small_adds, FLAG, 0, 1, "and for adding a small constant to a 64-bit register")        \
    X(folded_shift_penalty, COUNT, 0, 10, "for shifting the result of such an add")                \
    X(high_byte_penalty, COUNT, 0, 10, "for reading bits 8 to 15 of a register, as ah")            \
    X(two_flag_penalty, COUNT, 0, 4, "micro-ops and cycles more to set or move on two flags")      \
    X(compound_move_penalty, COUNT, 0, 4, "from flags to a move on several of them, as cmovl")     \
    X(float_add_crossing, COUNT, 0, 4, "for a floating-point sum on its way to another unit")      \
    X(renames_memory, FLAG, 0, 1, "a load takes a store's data at once, if they name it alike")    \
    X(predicts_renaming, FLAG, 0, 1, "or if it keeps reading the same store")                      \
    X(renames_stack, FLAG, 0, 1, "or if they name it alike by the stack pointer")                  \
    X(predicts_words, FLAG, 0, 1, "such predictions cover just the moves and updates of words")    \
    X(renaming_reach, COUNT, 1, 250, "the latest stores, to which a load can be renamed")          \
    X(renaming_pairs, COUNT, 0, 1024, "loads whose stores it can predict; 0 for no limit")         \
    X(fuses_compare_branch, FLAG, 0, 1, "a compare and the branch after it are one micro-op")      \
    X(fuses_arithmetic_branch, FLAG, 0, 1, "so are an add, subtract or and, and a branch")         \
    X(fuses_aes, FLAG, 0, 1, "so are an AES round and its column mix")                             \
    X(fuses_constants, FLAG, 0, 1, "so are adrp and add, or movz and movk, on one register")       \
    X(splits_memory_operations, FLAG, 0, 1,                                                        \
      "updates of memory, and indexed loads, take extra slots")                                    \
    X(syncs_stack_pointer, FLAG, 0, 1, "a use of the stack pointer after a push takes a micro-op") \
    X(fetch_bytes, REAL, 1, 256, "that the decoders take in a cycle")                              \
    X(predecode_width, COUNT, 0, 16, "instructions found in them in a cycle; 0 for no limit")      \
    X(length_prefix_penalty, REAL, 0, 20, "for a prefix that shortens an immediate")               \
    X(decode_width, COUNT, 1, 16, "instructions that they decode in a cycle")                      \
    X(decode_uops, COUNT, 0, 32, "micro-ops from them, if only the first makes several; else 0")   \
    X(last_decoder_fuses, FLAG, 0, 1, "the last of them takes an instruction that might fuse")     \
    X(uop_cache, COUNT, 0, 65536, "micro-ops kept decoded; 0 for none")                            \
    X(uop_cache_width, REAL, 1, 32, "micro-ops that it delivers in a cycle")                       \
    X(uop_cache_entry, COUNT, 0, 16, "micro-ops in each of its entries; 0 to count it by lines")   \
    X(uop_cache_reread_cycles, REAL, 0, 10, "for each further read of a line with more than that") \
    X(rounds_up_loops, FLAG, 0, 1, "it takes whole cycles for each round of a one-block loop")     \
    X(rounds_up_runs, FLAG, 0, 1, "or for each run of code up to a taken branch")                  \
    X(decoder_switch_penalty, REAL, 0, 20, "for going from that cache to the decoders")            \
    X(uop_queue, COUNT, 1, 512, "micro-ops that can wait to be renamed")                           \
    X(taken_branches_per_cycle, REAL, 0.1, 4, "the most that the front end follows")               \
    X(near_branch_targets, COUNT, 1, 65536, "taken branches that it can follow at that rate")      \
    X(far_branch_cycles, REAL, 0.25, 20, "for each of the others whose target it remembers")       \
    X(varying_branch_cycles, REAL, 0, 20, "for a taken branch that is not always taken")           \
    X(call_cycles, REAL, 0, 20, "that a call takes more than a jump")                              \
    X(indirect_branch_cycles, REAL, 0.25, 20, "for each indirect jump, call or return")            \
    X(override_penalty, REAL, 0, 20, "more for one whose target is not its last")                  \
    X(return_override_penalty, REAL, 0, 20, "the same for a return")                               \
    X(direction_override_penalty, REAL, 0, 20, "for a branch that only its history foretells")     \
    X(branch_targets, COUNT, 16, 65536, "taken branches whose targets it remembers")               \
    X(unknown_target_penalty, REAL, 0, 50, "for a taken branch that is not among them")            \
    X(prediction_lead, REAL, 0, 200, "how far prediction can run ahead of fetch")                  \
    X(mispredict_penalty, REAL, 1, 100, "from a branch's execution to that of the right path")     \
    X(predictor_entries, COUNT, 64, 65536, "in each tagged table of the direction predictor")      \
    X(predictor_history, COUNT, 8, 256, "taken branches that the predictor remembers")             \
    X(return_stack, COUNT, 1, 256, "return addresses that are predicted")                          \
    X(loads_per_cycle, COUNT, 1, 4, "loads that can issue in a cycle")                             \
    X(vector_loads_per_cycle, COUNT, 1, 4, "of them, to vector registers")                         \
    X(stores_per_cycle, COUNT, 1, 4, "stores that can")                                            \
    X(store_lines_per_cycle, REAL, 0.1, 4, "different lines that retired stores are written to")   \
    X(partial_store_penalty, REAL, 0, 20, "to write part of a 4-byte word, in a new line")         \
    X(accesses_per_cycle, COUNT, 1, 8, "both together")                                            \
    X(load_bytes, COUNT, 4, 64, "the most that one load port reads in a cycle")                    \
    X(store_bytes, COUNT, 4, 64, "the most that one store port writes")                            \
    X(line_bytes, COUNT, 16, 256, "a cache line")                                                  \
    X(l1i_kib, COUNT, 1, 1024, "the level 1 instruction cache's size")                             \
    X(l1i_ways, COUNT, 1, 32, "its associativity")                                                 \
    X(l1d_kib, COUNT, 1, 512, "the level 1 data cache's size")                                     \
    X(l1d_ways, COUNT, 1, 32, "its associativity")                                                 \
    X(l1d_latency, COUNT, 1, 20, "from an address to the integer loaded")                          \
    X(vector_load_latency, COUNT, 1, 20, "the same for a vector or floating-point register")       \
    X(complex_address_penalty, COUNT, 0, 4,                                                        \
      "for a scaled index, or one beside a base and an offset")                                    \
    X(sign_extension_penalty, COUNT, 0, 4, "for a load that extends its sign")                     \
    X(split_load_penalty, COUNT, 1, 50, "that a load across two lines takes more")                 \
    X(l1d_outstanding_misses, COUNT, 1, 128, "lines that it can wait for at once")                 \
    X(l2_kib, COUNT, 16, 65536, "the level 2 cache's size")                                        \
    X(l2_ways, COUNT, 1, 32, "its associativity")                                                  \
    X(l2_latency, REAL, 2, 200, "of a load that it serves")                                        \
    X(l2_bytes_per_cycle, REAL, 0.1, 256, "its sustained bandwidth")                               \
    X(l2_code_bytes_per_cycle, REAL, 0.1, 256, "the same for instructions")                        \
    X(l3_kib, COUNT, 0, 1048576, "the level 3 cache that one core can use; 0 for none")            \
    X(l3_ways, COUNT, 1, 32, "its associativity")                                                  \
    X(l3_latency, REAL, 2, 1000, "of a load that it serves")                                       \
    X(l3_bytes_per_cycle, REAL, 0.1, 256, "its sustained bandwidth to one core")                   \
    X(memory_latency, REAL, 10, 5000, "of a load that misses every cache")                         \
    X(memory_bytes_per_cycle, REAL, 0.01, 256, "memory's sustained bandwidth to one core")         \
    X(streams_writes, FLAG, 0, 1, "a stream of stores writes its lines without reading them")      \
    X(tlb_entries, COUNT, 1, 512, "pages in the level 1 data TLB")                                 \
    X(code_tlb_entries, COUNT, 1, 512, "pages in the instruction TLB")                             \
    X(second_tlb_entries, COUNT, 1, 65536, "pages in the level 2 TLB")                             \
    X(second_tlb_latency, REAL, 0, 100, "that a hit there adds to a load")                         \
    X(page_walk_latency, REAL, 0, 2000, "that a miss there adds")                                  \
    X(page_walkers, COUNT, 1, 8, "such misses that can overlap")                                   \
    X(store_forward_latency, REAL, 1, 50, "from a store's data to a load of it")                   \
    X(vector_forward_latency, REAL, 1, 50, "the same for a vector or floating-point load")         \
    X(store_forward_failure, REAL, 1, 100, "the same for a load that the store covers in part")    \
    X(loads_pass_stores, FLAG, 0, 1, "a load may go before a store whose address is unknown")      \
    X(waits_for_store_addresses, FLAG, 0, 1,                                                       \
      "a load that lately overtook its store waits for them all")                                  \
    X(atomic_latency, COUNT, 1, 500, "of an atomic update of a line in the L1")                    \
    X(string_startup, COUNT, 1, 200, "of a repeated string instruction")                           \
    X(byte_string_startup, COUNT, 1, 200, "of one that copies or fills bytes")                     \
    X(byte_fill_penalty, COUNT, 0, 200, "more for one that fills them")                            \
    X(string_bytes_per_cycle, REAL, 0.1, 256, "that it then copies or fills")                      \
    X(perfect_predictor, FLAG, 0, 1, "what if every branch were predicted, with its target")       \
    X(perfect_data_cache, FLAG, 0, 1, "what if every access hit in the level 1 cache and TLB")     \
    X(perfect_instruction_cache, FLAG, 0, 1, "what if every fetch did")

struct cpu_parameters {
#define CPU_PARAMETER_FIELD(name, kind, min, max, meaning) double name;
    CPU_PARAMETERS(CPU_PARAMETER_FIELD)
#undef CPU_PARAMETER_FIELD
};

#endif
