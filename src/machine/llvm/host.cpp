extern "C" {
#include "machine/llvm/host.h"
}

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/TargetParser/Host.h>

#include <string>

const char *llvm_host_cpu(void)
{
    static const std::string name = llvm::sys::getHostCPUName().str();
    return name == "generic" ? nullptr : name.c_str();
}

/* LLVM reads the register's fields as /proc/cpuinfo spells them, and answers with a literal. */
const char *llvm_arm_cpu(uint64_t midr)
{
    const std::string fields =
        llvm::formatv("CPU implementer : {0:x2}\nCPU variant : {1:x1}\nCPU part : {2:x3}\n",
                      midr >> 24 & 0xff, midr >> 20 & 0xf, midr >> 4 & 0xfff);
    const llvm::StringRef name = llvm::sys::detail::getHostCPUNameForARM(fields);
    return name == "generic" ? nullptr : name.data();
}
