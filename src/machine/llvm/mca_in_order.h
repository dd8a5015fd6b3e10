/* MCA's in-order pipeline, made safe for a long stream. */
#ifndef TAKT_MACHINE_LLVM_MCA_IN_ORDER_H
#define TAKT_MACHINE_LLVM_MCA_IN_ORDER_H

#include <llvm/MCA/Context.h>

namespace takt
{

/* As Context::createInOrderPipeline, but every instruction retires. */
std::unique_ptr<llvm::mca::Pipeline> in_order_pipeline(llvm::mca::Context &context,
                                                       llvm::mca::SourceMgr &source,
                                                       llvm::mca::CustomBehaviour &behaviour);

} // namespace takt

#endif
