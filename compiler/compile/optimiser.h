/* Part of ntap-clang.so: the passes of LLVM that generated code goes through. */
#pragma once

#include <llvm/Passes/PassBuilder.h>

/* They take the place of all that -O2 would run after its first tidying of each function. */
void replace_optimiser(llvm::PassBuilder &builder);
