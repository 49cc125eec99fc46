/*
 * Takes out of a linked BPF program what this run has made needless.
 *
 * A bundle serves any kernel and any settings, so its code keeps asking which handlers are enabled,
 * whether there is a sample, and how large the tables are. The verifier knows the answers too, but
 * it removes only what cannot be reached, and leaves the loads and the tests.
 */
#pragma once

#include <linux/bpf.h>
#include <stdint.h>

#include "runtime/base/arena.h"

/* A map of one element, whose address a program loads. */
struct data_section {
	int descriptor;
	uint32_t size;
	const char *frozen; /* its bytes, if they cannot change */
};

typedef LIST(struct data_section *) section_list;

/*
 * Shortens the code in place, and returns where each instruction is now; for one that has gone,
 * where the next is. A last entry gives the new length. Malformed code is left as it is, for the
 * verifier to refuse, and the result is NULL.
 */
const uint32_t *trim(struct arena *arena, struct bpf_insn *instructions, uint32_t count,
		     section_list sections);
