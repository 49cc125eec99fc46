#pragma once

#include "compiler/compile/clang.h"

extern const struct clang_file bpf_headers[];
extern const size_t bpf_header_count;
