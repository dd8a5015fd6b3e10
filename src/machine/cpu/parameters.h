/* The numbers that describe a CPU to the model. Times are in core cycles. */
#ifndef TAKT_MACHINE_CPU_PARAMETERS_H
#define TAKT_MACHINE_CPU_PARAMETERS_H

/* X(name, kind, min, max, group, unit, description). A FLAG is true or false and has no unit, a
 * COUNT is whole, and a REAL is any number. A group's rows adjoin; parameter_table.c has its title.
 * After a change, run scripts/document-parameters. */
#define CPU_PARAMETERS(X)                                                                          \
    X(clock_ghz, REAL, 0.001, 20, CORE, "GHz",                                                     \
      "core clock frequency, which converts cycles to time")                                       \
    X(in_order, FLAG, 0, 1, CORE, NULL, "instructions issue in program order")                     \
    X(stalls_on_misses, FLAG, 0, 1, CORE, NULL,                                                    \
      "an in-order core issues nothing while a load miss is outstanding")                          \
    X(rename_width, COUNT, 1, 16, CORE, "uops/cycle",                                              \
      "fused micro-ops renamed and dispatched per cycle")                                          \
    X(uops_per_slot, COUNT, 1, 4, CORE, "uops",                                                    \
      "micro-ops of LLVM's scheduling model that share one rename slot")                           \
    X(window, COUNT, 1, 2048, CORE, "entries", "reorder buffer (ROB) size, in fused micro-ops")    \
    X(scheduler, COUNT, 1, 1024, CORE, "entries",                                                  \
      "scheduler (reservation station) size, for micro-ops that wait to compute")                  \
    X(schedules_accesses, FLAG, 0, 1, CORE, NULL, "loads and stores wait in that scheduler too")   \
    X(integer_registers, COUNT, 0, 1024, CORE, "registers",                                        \
      "physical integer registers for results in flight; 0 for no limit")                          \
    X(vector_registers, COUNT, 0, 1024, CORE, "registers",                                         \
      "physical vector registers for results in flight; 0 for no limit")                           \
    X(vector_scheduler, COUNT, 0, 1024, CORE, "entries",                                           \
      "scheduler entries that the vector pipes' issue queues have; 0 if they share all")           \
    X(binds_ports, FLAG, 0, 1, CORE, NULL,                                                         \
      "round-robin port binding: a micro-op gets its port at rename, not at issue")                \
    X(port_patience, COUNT, 0, 100, CORE, "cycles",                                                \
      "longest extra wait of an integer micro-op for the port that it is bound to")                \
    X(store_buffer, COUNT, 1, 250, CORE, "entries",                                                \
      "store buffer size: stores between rename and commit to the L1D")                            \
    X(eliminates_moves, FLAG, 0, 1, RENAME, NULL,                                                  \
      "move elimination: an integer register move has no latency and uses no port")                \
    X(eliminates_vector_moves, FLAG, 0, 1, RENAME, NULL, "move elimination for vector registers")  \
    X(eliminates_extensions, FLAG, 0, 1, RENAME, NULL,                                             \
      "move elimination also covers a zero extension of a byte, as in movzx")                      \
    X(eliminates_zeroing, FLAG, 0, 1, RENAME, NULL,                                                \
      "a zeroing idiom, such as xor eax, eax, uses no port")                                       \
    X(folds_small_adds, FLAG, 0, 1, RENAME, NULL,                                                  \
      "the renamer folds the addition of a small immediate to a 64-bit register")                  \
    X(folded_shift_penalty, COUNT, 0, 10, RENAME, "cycles",                                        \
      "extra latency of a shift whose source holds a folded immediate")                            \
    X(popcnt_reads_result, FLAG, 0, 1, RENAME, NULL,                                               \
      "false dependence: popcnt waits for the old value of its destination")                       \
    X(lzcnt_reads_result, FLAG, 0, 1, RENAME, NULL,                                                \
      "the same false dependence in lzcnt and tzcnt")                                              \
    X(compress_reads_result, FLAG, 0, 1, RENAME, NULL,                                             \
      "the same in vpcompress and vpexpand, even with a zeroing mask")                             \
    X(merges_dirty_upper, FLAG, 0, 1, RENAME, NULL,                                                \
      "SSE results merge with their destination while upper vector halves are dirty")              \
    X(high_byte_penalty, COUNT, 0, 10, BYPASS, "cycles",                                           \
      "extra latency to read a high-byte register, such as ah")                                    \
    X(two_flag_penalty, COUNT, 0, 4, BYPASS, "cycles",                                             \
      "extra latency, and as many micro-ops, to read CF and ZF, as cmovbe does")                   \
    X(compound_move_penalty, COUNT, 0, 4, BYPASS, "cycles",                                        \
      "extra latency from the flags to a cmov that combines several, such as cmovl")               \
    X(float_add_crossing, COUNT, 0, 4, BYPASS, "cycles",                                           \
      "bypass delay from a floating-point adder to any other unit")                                \
    X(renames_memory, FLAG, 0, 1, MEMORY_RENAMING, NULL,                                           \
      "a load gets a store's data at rename if their address operands match")                      \
    X(predicts_renaming, FLAG, 0, 1, MEMORY_RENAMING, NULL,                                        \
      "a load gets a store's data at rename once it has kept reading that store")                  \
    X(renames_stack, FLAG, 0, 1, MEMORY_RENAMING, NULL,                                            \
      "a load gets a store's data at rename if both use one stack-pointer offset")                 \
    X(predicts_words, FLAG, 0, 1, MEMORY_RENAMING, NULL,                                           \
      "memory renaming covers only 4- and 8-byte moves and updates")                               \
    X(renaming_reach, COUNT, 1, 250, MEMORY_RENAMING, "stores",                                    \
      "most recent stores whose data a load can get at rename")                                    \
    X(renaming_pairs, COUNT, 0, 1024, MEMORY_RENAMING, "entries",                                  \
      "store-load pairs that the memory-renaming predictor tracks; 0 for no limit")                \
    X(fuses_compare_branch, FLAG, 0, 1, FUSION, NULL,                                              \
      "macro-fusion of a compare or test with the following conditional branch")                   \
    X(fuses_arithmetic_branch, FLAG, 0, 1, FUSION, NULL,                                           \
      "macro-fusion of an add, sub or and with the following conditional branch")                  \
    X(fuses_memory_branch, FLAG, 0, 1, FUSION, NULL,                                               \
      "an instruction with a memory operand can macro-fuse too")                                   \
    X(fuses_nops, FLAG, 0, 1, FUSION, NULL,                                                        \
      "a NOP shares the rename slot of the instruction before it")                                 \
    X(fuses_aes, FLAG, 0, 1, FUSION, NULL, "fusion of aese with aesmc, and of aesd with aesimc")   \
    X(fuses_constants, FLAG, 0, 1, FUSION, NULL,                                                   \
      "fusion of adrp with add, and of movz with movk, on one register")                           \
    X(splits_memory_operations, FLAG, 0, 1, FUSION, NULL,                                          \
      "read-modify-writes and unlaminated indexed loads take an extra rename slot")                \
    X(syncs_stack_pointer, FLAG, 0, 1, FUSION, NULL,                                               \
      "the stack engine inserts a sync micro-op when rsp is used after a push or pop")             \
    X(fetch_bytes, REAL, 1, 256, DECODE, "bytes/cycle",                                            \
      "instruction bytes fetched for the decoders per cycle")                                      \
    X(predecode_width, COUNT, 0, 16, DECODE, "instr/cycle",                                        \
      "instructions that the predecoder marks per cycle; 0 for no limit")                          \
    X(length_prefix_penalty, REAL, 0, 20, DECODE, "cycles",                                        \
      "predecoder stall for a length-changing prefix (LCP)")                                       \
    X(decode_width, COUNT, 1, 16, DECODE, "instr/cycle",                                           \
      "instructions decoded per cycle (Intel's MITE)")                                             \
    X(decode_uops, COUNT, 0, 32, DECODE, "uops/cycle",                                             \
      "output of one complex decoder and the simple ones; 0 if all decoders are alike")            \
    X(last_decoder_fuses, FLAG, 0, 1, DECODE, NULL,                                                \
      "the last simple decoder accepts an instruction that could macro-fuse")                      \
    X(uop_cache, COUNT, 0, 65536, DECODE, "uops",                                                  \
      "micro-op cache (Intel's DSB, AMD's op cache) capacity; 0 for none")                         \
    X(uop_cache_width, REAL, 1, 32, DECODE, "uops/cycle",                                          \
      "micro-ops that the micro-op cache delivers per cycle")                                      \
    X(uop_cache_entry, COUNT, 0, 16, DECODE, "uops",                                               \
      "micro-ops in one micro-op cache entry; 0 to allocate by cache line")                        \
    X(uop_cache_reread_cycles, REAL, 0, 10, DECODE, "cycles",                                      \
      "cost of each extra micro-op cache read of a line too dense for one read")                   \
    X(rounds_up_loops, FLAG, 0, 1, DECODE, NULL,                                                   \
      "the micro-op cache takes whole cycles for each iteration of a one-block loop")              \
    X(rounds_up_runs, FLAG, 0, 1, DECODE, NULL,                                                    \
      "a taken branch ends the micro-op cache's delivery for that cycle")                          \
    X(decoder_switch_penalty, REAL, 0, 20, DECODE, "cycles",                                       \
      "cost of a switch from the micro-op cache to the decoders (DSB to MITE)")                    \
    X(jump_erratum, FLAG, 0, 1, DECODE, NULL,                                                      \
      "the micro-op cache omits code with a jump across or up to a 32-byte boundary")              \
    X(uop_queue, COUNT, 1, 512, DECODE, "uops",                                                    \
      "micro-op queue (Intel's IDQ) size, between the front end and rename")                       \
    X(taken_branches_per_cycle, REAL, 0.1, 4, BRANCHES, "branches/cycle",                          \
      "taken branches followed per cycle, on L1 BTB hits")                                         \
    X(near_branch_targets, COUNT, 1, 65536, BRANCHES, "entries",                                   \
      "L1 branch target buffer (BTB) size")                                                        \
    X(far_branch_cycles, REAL, 0.25, 20, BRANCHES, "cycles",                                       \
      "front-end time per taken branch that misses the L1 BTB and hits the L2 BTB")                \
    X(varying_branch_cycles, REAL, 0, 20, BRANCHES, "cycles",                                      \
      "front-end time per taken conditional branch that is not always taken")                      \
    X(call_cycles, REAL, 0, 20, BRANCHES, "cycles",                                                \
      "front-end time that a call takes beyond a jump's")                                          \
    X(indirect_branch_cycles, REAL, 0.25, 20, BRANCHES, "cycles",                                  \
      "front-end time per indirect jump, indirect call or return")                                 \
    X(override_penalty, REAL, 0, 20, BRANCHES, "cycles",                                           \
      "bubble when the indirect predictor overrides a branch's last target")                       \
    X(truncates_targets, FLAG, 0, 1, BRANCHES, NULL,                                               \
      "the BTB cannot hold a target as far off as a library is from the executable")               \
    X(return_override_penalty, REAL, 0, 20, BRANCHES, "cycles",                                    \
      "bubble when the return stack overrides a return's last target")                             \
    X(direction_override_penalty, REAL, 0, 20, BRANCHES, "cycles",                                 \
      "bubble when the history-based predictor overrides the bimodal one")                         \
    X(branch_targets, COUNT, 16, 65536, BRANCHES, "entries",                                       \
      "L2 (last-level) branch target buffer (BTB) size")                                           \
    X(unknown_target_penalty, REAL, 0, 50, BRANCHES, "cycles",                                     \
      "front-end resteer after a taken branch that misses every BTB")                              \
    X(prediction_lead, REAL, 0, 200, BRANCHES, "cycles",                                           \
      "how far branch prediction runs ahead of fetch, prefetching instructions")                   \
    X(mispredict_penalty, REAL, 1, 100, BRANCHES, "cycles",                                        \
      "time from a mispredicted branch's execution to that of the correct path")                   \
    X(predictor_entries, COUNT, 64, 65536, BRANCHES, "entries",                                    \
      "size of each tagged table of the TAGE direction predictor")                                 \
    X(predictor_history, COUNT, 8, 256, BRANCHES, "branches",                                      \
      "longest global history of the direction predictor, in taken branches")                      \
    X(return_stack, COUNT, 1, 256, BRANCHES, "entries",                                            \
      "return address stack (RAS, Intel's RSB) size")                                              \
    X(loads_per_cycle, COUNT, 1, 4, LOAD_STORE, "loads/cycle", "loads issued per cycle")           \
    X(vector_loads_per_cycle, COUNT, 1, 4, LOAD_STORE, "loads/cycle",                              \
      "loads to vector or floating-point registers issued per cycle")                              \
    X(wide_loads_per_cycle, COUNT, 1, 4, LOAD_STORE, "loads/cycle",                                \
      "loads of 64 bytes, or their halves, issued per cycle")                                      \
    X(stores_per_cycle, COUNT, 1, 4, LOAD_STORE, "stores/cycle", "stores issued per cycle")        \
    X(store_lines_per_cycle, REAL, 0.1, 4, LOAD_STORE, "lines/cycle",                              \
      "different cache lines that retired stores commit to per cycle")                             \
    X(partial_store_penalty, REAL, 0, 20, LOAD_STORE, "cycles",                                    \
      "extra time to commit part of a 4-byte word to a different line than the last")              \
    X(accesses_per_cycle, COUNT, 1, 8, LOAD_STORE, "accesses/cycle",                               \
      "loads and stores together issued per cycle: the address generation units (AGUs)")           \
    X(updates_share_address, FLAG, 0, 1, LOAD_STORE, NULL,                                         \
      "a read-modify-write's load and store take one AGU between them")                            \
    X(load_bytes, COUNT, 4, 64, LOAD_STORE, "bytes",                                               \
      "width of a load port; a wider load takes several cycles of it")                             \
    X(store_bytes, COUNT, 4, 64, LOAD_STORE, "bytes",                                              \
      "width of a store port; a wider store takes several cycles of it")                           \
    X(double_pumps, FLAG, 0, 1, LOAD_STORE, NULL,                                                  \
      "a 512-bit operation takes its pipe twice, and a 64-byte access is two of 32")               \
    X(store_boundary, COUNT, 0, 256, LOAD_STORE, "bytes",                                          \
      "a store across a multiple of this power of two counts twice; 0 for a line")                 \
    X(line_bytes, COUNT, 16, 256, CACHES, "bytes", "cache line size, at every level")              \
    X(l1i_kib, COUNT, 1, 1024, CACHES, "KiB", "L1 instruction cache (L1I) size")                   \
    X(l1i_ways, COUNT, 1, 32, CACHES, "ways", "L1 instruction cache associativity")                \
    X(l1d_kib, COUNT, 1, 512, CACHES, "KiB", "L1 data cache (L1D) size")                           \
    X(l1d_ways, COUNT, 1, 32, CACHES, "ways", "L1 data cache associativity")                       \
    X(l1d_latency, COUNT, 1, 20, CACHES, "cycles",                                                 \
      "load-to-use latency of an integer load that hits the L1D")                                  \
    X(vector_load_latency, COUNT, 1, 20, CACHES, "cycles",                                         \
      "load-to-use latency of a vector or floating-point load that hits the L1D")                  \
    X(complex_address_penalty, COUNT, 0, 4, CACHES, "cycles",                                      \
      "extra load latency for a scaled index, or for base, index and displacement")                \
    X(sign_extension_penalty, COUNT, 0, 4, CACHES, "cycles",                                       \
      "extra latency of a sign-extending load")                                                    \
    X(split_load_penalty, COUNT, 1, 50, CACHES, "cycles",                                          \
      "extra latency of a load that spans two cache lines")                                        \
    X(l1d_outstanding_misses, COUNT, 1, 128, CACHES, "entries",                                    \
      "L1D miss buffers (MSHRs, Intel's line fill buffers)")                                       \
    X(outstanding_prefetches, COUNT, 0, 256, CACHES, "entries",                                    \
      "software prefetches in flight that fill those buffers; 0 if each takes one")                \
    X(l2_kib, COUNT, 16, 65536, CACHES, "KiB", "L2 cache size")                                    \
    X(l2_ways, COUNT, 1, 32, CACHES, "ways", "L2 cache associativity")                             \
    X(l2_latency, REAL, 2, 200, CACHES, "cycles", "load-to-use latency of an L2 hit")              \
    X(l2_bytes_per_cycle, REAL, 0.1, 256, CACHES, "bytes/cycle",                                   \
      "sustained L2 bandwidth for data")                                                           \
    X(l2_code_bytes_per_cycle, REAL, 0.1, 256, CACHES, "bytes/cycle",                              \
      "sustained L2 bandwidth for instructions")                                                   \
    X(l3_kib, COUNT, 0, 1048576, CACHES, "KiB", "L3 cache size that one core can use; 0 for none") \
    X(l3_ways, COUNT, 1, 32, CACHES, "ways", "L3 cache associativity")                             \
    X(l3_latency, REAL, 2, 1000, CACHES, "cycles", "load-to-use latency of an L3 hit")             \
    X(l3_bytes_per_cycle, REAL, 0.1, 256, CACHES, "bytes/cycle",                                   \
      "sustained L3 bandwidth to one core")                                                        \
    X(l3_retention, REAL, 0, 1, CACHES, "share",                                                   \
      "pages of files, and of the kernel, that the L3 still holds from an earlier run")            \
    X(memory_latency, REAL, 10, 5000, CACHES, "cycles",                                            \
      "load-to-use latency of a load that misses every cache")                                     \
    X(memory_bytes_per_cycle, REAL, 0.01, 256, CACHES, "bytes/cycle",                              \
      "sustained DRAM bandwidth to one core")                                                      \
    X(streams_writes, FLAG, 0, 1, CACHES, NULL,                                                    \
      "write streaming: sequential stores beyond the L2 do not read their lines first")            \
    X(write_combining_buffers, COUNT, 0, 64, CACHES, "entries",                                    \
      "lines that non-temporal stores can fill at once; 0 if they act as plain stores")            \
    X(memory_write_bytes_per_cycle, REAL, 0, 256, CACHES, "bytes/cycle",                           \
      "DRAM bandwidth from one core, on a path of its own; 0 if writes share that of reads")       \
    X(partial_line_cycles, REAL, 0, 2000, CACHES, "cycles",                                        \
      "time for which DRAM is busy with a write-combining buffer that was not full")               \
    X(coherence_latency, REAL, 2, 5000, COHERENCE, "cycles",                                       \
      "load-to-use latency of a line that another core has written and still holds")               \
    X(coherence_hold, REAL, 0, 5000, COHERENCE, "cycles",                                          \
      "time for which a core keeps a line that has just come, though another asks for it")         \
    X(shared_memory_bytes_per_cycle, REAL, 0.01, 4096, COHERENCE, "bytes/cycle",                   \
      "sustained DRAM bandwidth to all cores together, if that is more than to one")               \
    X(wake_cycles, REAL, 0, 1e8, COHERENCE, "cycles",                                              \
      "the waker's CPU time in a call that wakes a thread on an idle core")                        \
    X(idle_cycles, REAL, 0, 1e8, COHERENCE, "cycles",                                              \
      "the sleeper's CPU time in a call that leaves its core idle until it is woken")              \
    X(wake_latency, REAL, 0, 1e8, COHERENCE, "cycles",                                             \
      "time from the start of the waker's call until the sleeper's returns")                       \
    X(tlb_entries, COUNT, 1, 512, TLBS, "entries", "L1 data TLB (DTLB) size")                      \
    X(code_tlb_entries, COUNT, 1, 512, TLBS, "entries", "L1 instruction TLB (ITLB) size")          \
    X(second_tlb_entries, COUNT, 1, 65536, TLBS, "entries", "L2 TLB (Intel's STLB) size")          \
    X(second_tlb_latency, REAL, 0, 100, TLBS, "cycles",                                            \
      "extra latency of an access that misses the L1 TLB and hits the L2 TLB")                     \
    X(page_walk_latency, REAL, 0, 2000, TLBS, "cycles",                                            \
      "extra latency of an access that misses both TLBs: the page walk")                           \
    X(page_walkers, COUNT, 1, 8, TLBS, "walkers", "page walks that can be in progress at once")    \
    X(huge_walk_share, REAL, 0, 1, TLBS, "share",                                                  \
      "latency of a huge page's walk, over that of a small page's")                                \
    X(splinters_huge_pages, FLAG, 0, 1, TLBS, NULL,                                                \
      "nested paging on a host's 4 KiB pages: each part of a huge page takes a TLB entry")         \
    X(store_forward_latency, REAL, 1, 50, FORWARDING, "cycles",                                    \
      "store-to-load forwarding latency for an integer load")                                      \
    X(vector_forward_latency, REAL, 1, 50, FORWARDING, "cycles",                                   \
      "store-to-load forwarding latency for a vector or floating-point load")                      \
    X(store_forward_failure, REAL, 1, 100, FORWARDING, "cycles",                                   \
      "latency of a load whose forwarding fails, as one store covers only part of it")             \
    X(forwards_full_masks, FLAG, 0, 1, FORWARDING, NULL,                                           \
      "a masked store forwards if its mask is full; otherwise none does")                          \
    X(loads_pass_stores, FLAG, 0, 1, FORWARDING, NULL,                                             \
      "memory disambiguation: a load may issue before an older store's address is known")          \
    X(waits_for_store_addresses, FLAG, 0, 1, FORWARDING, NULL,                                     \
      "memory-dependence predictor: a load that conflicted waits for all store addresses")         \
    X(atomic_latency, COUNT, 1, 500, MICROCODE, "cycles",                                          \
      "latency of an atomic read-modify-write that hits the L1D")                                  \
    X(atomics_drain, FLAG, 0, 1, MICROCODE, NULL,                                                  \
      "an atomic waits until all before it is written; otherwise only for other atomics")          \
    X(split_lock_cycles, COUNT, 0, 1e8, MICROCODE, "cycles",                                       \
      "bus lock of an atomic that spans two cache lines; 0 where that faults")                     \
    X(gather_element_cycles, REAL, 0, 10, MICROCODE, "cycles",                                     \
      "microcode time per element of a gather, besides its use of a load port")                    \
    X(scatter_element_cycles, REAL, 0, 10, MICROCODE, "cycles",                                    \
      "microcode time per element of a scatter, besides its use of a store port")                  \
    X(string_startup, COUNT, 1, 200, MICROCODE, "cycles",                                          \
      "startup time of a rep string instruction on elements wider than a byte")                    \
    X(byte_string_startup, COUNT, 1, 200, MICROCODE, "cycles",                                     \
      "startup time of a rep string instruction on bytes, such as rep movsb")                      \
    X(byte_fill_penalty, COUNT, 0, 200, MICROCODE, "cycles", "extra startup time of rep stosb")    \
    X(string_bytes_per_cycle, REAL, 0.1, 256, MICROCODE, "bytes/cycle",                            \
      "throughput of rep movs and rep stos after their startup")                                   \
    X(syscall_cycles, REAL, 0, 1e8, KERNEL_CALLS, "cycles",                                        \
      "entry to the kernel and exit from it, as in getppid")                                       \
    X(kernel_line_cycles, REAL, 4, 256, KERNEL_CALLS, "cycles",                                    \
      "kernel time for each cache line of code that it runs, which gives a call's footprint")      \
    X(vdso_cycles, REAL, 0, 1e8, KERNEL_CALLS, "cycles",                                           \
      "a reading of a clock, which the vDSO does without entering the kernel")                     \
    X(descriptor_cycles, REAL, 0, 1e8, KERNEL_CALLS, "cycles",                                     \
      "a query or change of a descriptor: the mean of fstat, lseek and fcntl")                     \
    X(new_descriptor_cycles, REAL, 0, 1e8, KERNEL_CALLS, "cycles",                                 \
      "making a pipe or a socket, and freeing it")                                                 \
    X(poll_cycles, REAL, 0, 1e8, KERNEL_CALLS, "cycles",                                           \
      "each descriptor that poll or select looks at")                                              \
    X(signal_cycles, REAL, 0, 1e8, KERNEL_CALLS, "cycles", "sending and delivering a signal")      \
    X(random_kib_cycles, REAL, 0, 1e8, KERNEL_CALLS, "cycles", "generating 1 KiB of random bytes") \
    X(context_switch_cycles, REAL, 0, 1e8, KERNEL_CALLS, "cycles",                                 \
      "blocking, and being woken by another thread")                                               \
    X(sleep_cycles, REAL, 0, 1e8, KERNEL_CALLS, "cycles",                                          \
      "setting a timer, and being woken by its interrupt")                                         \
    X(thread_cycles, REAL, 0, 1e8, KERNEL_CALLS, "cycles", "making a thread, and ending it")       \
    X(vfork_cycles, REAL, 0, 1e8, KERNEL_CALLS, "cycles",                                          \
      "making a process that borrows its parent's memory, and reaping it")                         \
    X(fork_cycles, REAL, 0, 1e8, KERNEL_CALLS, "cycles",                                           \
      "what fork adds to vfork: an empty address space, made and destroyed")                       \
    X(exec_cycles, REAL, 0, 1e8, KERNEL_CALLS, "cycles",                                           \
      "loading a program into a new address space")                                                \
    X(exit_cycles, REAL, 0, 1e8, KERNEL_CALLS, "cycles",                                           \
      "ending a process, without its pages and mappings")                                          \
    X(copy_kib_cycles, REAL, 0, 1e8, KERNEL_IO, "cycles",                                          \
      "copying 1 KiB to or from the kernel, within the L2")                                        \
    X(device_io_cycles, REAL, 0, 1e8, KERNEL_IO, "cycles",                                         \
      "a read or write that does no work, as on /dev/null")                                        \
    X(file_read_cycles, REAL, 0, 1e8, KERNEL_IO, "cycles", "a read of a file in the page cache")   \
    X(file_write_cycles, REAL, 0, 1e8, KERNEL_IO, "cycles", "a write to a file in the page cache") \
    X(file_overwrite_cycles, REAL, 0, 1e8, KERNEL_IO, "cycles",                                    \
      "each 4 KiB of a file that a write replaces")                                                \
    X(file_extend_cycles, REAL, 0, 1e8, KERNEL_IO, "cycles",                                       \
      "what a write adds if it needs new pages in the page cache")                                 \
    X(file_page_cycles, REAL, 0, 1e8, KERNEL_IO, "cycles", "each new page in the page cache")      \
    X(pipe_io_cycles, REAL, 0, 1e8, KERNEL_IO, "cycles", "a read or write of a pipe")              \
    X(pipe_page_cycles, REAL, 0, 1e8, KERNEL_IO, "cycles",                                         \
      "each 4 KiB of a pipe's buffer, allocated and freed")                                        \
    X(unix_io_cycles, REAL, 0, 1e8, KERNEL_IO, "cycles", "a send or receive on a Unix socket")     \
    X(tcp_send_cycles, REAL, 0, 1e8, KERNEL_IO, "cycles",                                          \
      "a request or reply on TCP, with its delivery over loopback")                                \
    X(udp_send_cycles, REAL, 0, 1e8, KERNEL_IO, "cycles",                                          \
      "a send on UDP, with its delivery over loopback")                                            \
    X(network_receive_cycles, REAL, 0, 1e8, KERNEL_IO, "cycles", "a receive on TCP or UDP")        \
    X(socket_page_cycles, REAL, 0, 1e8, KERNEL_IO, "cycles",                                       \
      "each 4 KiB of a socket's buffer, allocated and freed")                                      \
    X(connect_cycles, REAL, 0, 1e8, KERNEL_IO, "cycles",                                           \
      "one end of a TCP connection, made and shut down")                                           \
    X(terminal_io_cycles, REAL, 0, 1e8, KERNEL_IO, "cycles",                                       \
      "a read or write of a pseudoterminal")                                                       \
    X(virtual_file_cycles, REAL, 0, 1e8, KERNEL_IO, "cycles",                                      \
      "a read that generates a file of /proc or /sys")                                             \
    X(path_component_cycles, REAL, 0, 1e8, KERNEL_FILES, "cycles",                                 \
      "each component of a path, in the dentry cache")                                             \
    X(lookup_cycles, REAL, 0, 1e8, KERNEL_FILES, "cycles",                                         \
      "a look-up that finds its file, as in stat")                                                 \
    X(failed_lookup_cycles, REAL, 0, 1e8, KERNEL_FILES, "cycles", "a look-up that finds no file")  \
    X(open_cycles, REAL, 0, 1e8, KERNEL_FILES, "cycles", "opening a file, and releasing it")       \
    X(failed_open_cycles, REAL, 0, 1e8, KERNEL_FILES, "cycles", "an open that finds no file")      \
    X(create_cycles, REAL, 0, 1e8, KERNEL_FILES, "cycles",                                         \
      "a new name in a directory, as from creat, link or rename")                                  \
    X(mkdir_cycles, REAL, 0, 1e8, KERNEL_FILES, "cycles",                                          \
      "what a directory adds to a file's creation and removal")                                    \
    X(remove_cycles, REAL, 0, 1e8, KERNEL_FILES, "cycles", "removing a file, without its pages")   \
    X(truncate_cycles, REAL, 0, 1e8, KERNEL_FILES, "cycles",                                       \
      "replacing a file's contents through O_TRUNC, which may start writeback")                    \
    X(attribute_cycles, REAL, 0, 1e8, KERNEL_FILES, "cycles",                                      \
      "changing a file's attributes, as in chmod")                                                 \
    X(list_cycles, REAL, 0, 1e8, KERNEL_FILES, "cycles", "a read of a directory")                  \
    X(list_entry_cycles, REAL, 0, 1e8, KERNEL_FILES, "cycles", "each entry that it returns")       \
    X(map_cycles, REAL, 0, 1e8, KERNEL_PAGES, "cycles", "making a mapping, or growing the heap")   \
    X(unmap_cycles, REAL, 0, 1e8, KERNEL_PAGES, "cycles", "a call that removes mappings")          \
    X(split_cycles, REAL, 0, 1e8, KERNEL_PAGES, "cycles",                                          \
      "splitting or merging a mapping, as mprotect does")                                          \
    X(mapping_cycles, REAL, 0, 1e8, KERNEL_PAGES, "cycles",                                        \
      "each mapping that is copied or removed")                                                    \
    X(tlb_flush_cycles, REAL, 0, 1e8, KERNEL_PAGES, "cycles",                                      \
      "flushing the TLB after a call has dropped or changed pages")                                \
    X(page_entry_cycles, REAL, 0, 1e8, KERNEL_PAGES, "cycles",                                     \
      "each page table entry that is copied, changed or dropped")                                  \
    X(fault_cycles, REAL, 0, 1e8, KERNEL_PAGES, "cycles", "a page fault that allocates nothing")   \
    X(dirty_fault_cycles, REAL, 0, 1e8, KERNEL_PAGES, "cycles",                                    \
      "what a fault adds when it dirties a page of a shared file")                                 \
    X(page_clear_cycles, REAL, 0, 1e8, KERNEL_PAGES, "cycles",                                     \
      "allocating and clearing a page, with its cache misses")                                     \
    X(page_recycle_cycles, REAL, 0, 1e8, KERNEL_PAGES, "cycles",                                   \
      "the same for a page that was just freed, and is still in the L2")                           \
    X(page_copy_cycles, REAL, 0, 1e8, KERNEL_PAGES, "cycles",                                      \
      "allocating and copying a page, with its cache misses")                                      \
    X(page_free_cycles, REAL, 0, 1e8, KERNEL_PAGES, "cycles", "freeing a page")                    \
    X(huge_clear_cycles, REAL, 0, 1e8, KERNEL_PAGES, "cycles",                                     \
      "allocating and clearing a huge page of 2 MiB")                                              \
    X(huge_free_cycles, REAL, 0, 1e8, KERNEL_PAGES, "cycles", "freeing a huge page")               \
    X(file_map_cycles, REAL, 0, 1e8, KERNEL_PAGES, "cycles", "mapping a page of the page cache")   \
    X(file_unmap_cycles, REAL, 0, 1e8, KERNEL_PAGES, "cycles",                                     \
      "unmapping a page of the page cache")                                                        \
    X(fault_around_pages, COUNT, 1, 512, KERNEL_PAGES, "pages",                                    \
      "pages of a file that one read fault maps")                                                  \
    X(huge_page_policy, COUNT, 0, 2, KERNEL_PAGES, "policy",                                       \
      "transparent huge pages: 0 for never, 1 where madvise asks, 2 for always")                   \
    X(perfect_predictor, FLAG, 0, 1, IDEAL, NULL,                                                  \
      "every branch's direction and target are predicted correctly")                               \
    X(perfect_data_cache, FLAG, 0, 1, IDEAL, NULL,                                                 \
      "every load and store hits the L1D and the DTLB")                                            \
    X(perfect_instruction_cache, FLAG, 0, 1, IDEAL, NULL,                                          \
      "every instruction fetch hits the L1I and the ITLB")

struct cpu_parameters {
#define CPU_PARAMETER_FIELD(name, ...) double name;
    CPU_PARAMETERS(CPU_PARAMETER_FIELD)
#undef CPU_PARAMETER_FIELD
};

#endif
