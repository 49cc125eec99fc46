/*
 * The code of a pipeline is long and plain: nearly all is inlined, and its loops are either
 * unrolled in full or left alone. One round of these passes makes as much of it as -O2 does, in
 * half the time.
 */
#include "compiler/compile/optimiser.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/Transforms/IPO/AlwaysInliner.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/ADCE.h>
#include <llvm/Transforms/Scalar/DeadStoreElimination.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/GVN.h>
#include <llvm/Transforms/Scalar/JumpThreading.h>
#include <llvm/Transforms/Scalar/LoopRotation.h>
#include <llvm/Transforms/Scalar/LoopUnrollPass.h>
#include <llvm/Transforms/Scalar/LowerConstantIntrinsics.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>

using namespace llvm;

static SROAPass stack_to_registers()
{
#if LLVM_VERSION_MAJOR >= 16
	return SROAPass(SROAOptions::ModifyCFG);
#else
	return SROAPass();
#endif
}

static FunctionPassManager simplify_function()
{
	FunctionPassManager passes;
	LoopPassManager unroll;

	unroll.addPass(LoopRotatePass());
	unroll.addPass(LoopFullUnrollPass());

	passes.addPass(stack_to_registers());
	passes.addPass(EarlyCSEPass());
	passes.addPass(SimplifyCFGPass());
	passes.addPass(createFunctionToLoopPassAdaptor(std::move(unroll)));

	/* Unrolling has made constants of the indexes into strings and frames. */
	passes.addPass(stack_to_registers());
	passes.addPass(InstCombinePass());
	passes.addPass(LowerConstantIntrinsicsPass());
	passes.addPass(JumpThreadingPass());
	passes.addPass(SimplifyCFGPass());
	passes.addPass(GVNPass());
	passes.addPass(DSEPass());
	passes.addPass(ADCEPass());
	passes.addPass(InstCombinePass());
	passes.addPass(
		SimplifyCFGPass(SimplifyCFGOptions().hoistCommonInsts(true).sinkCommonInsts(true)));
	return passes;
}

static bool is_optimised;

namespace
{
struct SkipTheRest : PassInfoMixin<SkipTheRest> {
	PreservedAnalyses run(Module &, ModuleAnalysisManager &)
	{
		is_optimised = true;
		return PreservedAnalyses::all();
	}
};
} // namespace

/* Clang lets a plugin add passes and veto them, but not choose the list. */
void replace_optimiser(PassBuilder &builder)
{
	builder.getPassInstrumentationCallbacks()->registerShouldRunOptionalPassCallback(
		[](StringRef, const Any &) { return !is_optimised; });
	builder.registerPipelineEarlySimplificationEPCallback(
		[](ModulePassManager &passes, auto...) {
			passes.addPass(AlwaysInlinerPass());
			passes.addPass(GlobalDCEPass());
			passes.addPass(createModuleToFunctionPassAdaptor(simplify_function()));
			passes.addPass(GlobalDCEPass());
			passes.addPass(SkipTheRest());
		});
}
