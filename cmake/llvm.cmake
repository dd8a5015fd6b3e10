# Defines `llvm_mc`: LLVM's machine-code layer. It is linked statically, because loading the whole
# of libLLVM.so would cost every command tens of milliseconds.
find_program(LLVM_CONFIG REQUIRED
             NAMES llvm-config-22 llvm-config-21 llvm-config-20 llvm-config-19 llvm-config)

function(ask_llvm result)
  execute_process(COMMAND ${LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE answer COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(answer UNIX_COMMAND "${answer}")
  set(${result} ${answer} PARENT_SCOPE)
endfunction()

set(llvm_components demangle mc mcparser mcdisassembler mca x86targetmca targetparser)
foreach(backend x86 aarch64 arm mips riscv powerpc systemz)
  list(APPEND llvm_components ${backend}desc ${backend}info ${backend}disassembler
       ${backend}asmparser)
endforeach()
ask_llvm(llvm_includes --includedir)
ask_llvm(llvm_libraries --link-static --libfiles ${llvm_components})

add_library(llvm_mc INTERFACE)
target_include_directories(llvm_mc SYSTEM INTERFACE ${llvm_includes})
target_link_libraries(llvm_mc INTERFACE ${llvm_libraries} z zstd)
target_link_options(llvm_mc INTERFACE LINKER:--gc-sections)
