/* The key of the map ntap_calls, shared by BPF and the runtime; see calls.h. */
#pragma once

#include "runtime/bpf/abi.h"

struct ntap_call_key {
	u64 frame;
	u32 thread;
	unsigned short handler; /* of the return, as the manifest numbers it */
	unsigned short level;
};
