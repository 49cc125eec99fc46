/*
 * Backtraces, as BPF programs and the runtime share them. Like abi.h, it is part of the format.
 *
 * A *token* is "<ntap:", its kind, its style, an id of 16 hex digits, a body, and ">". A stack's id
 * is its key in the map ntap_stacks, and it has no body. A list's body is addresses in hex and
 * stacks' tokens, with spaces between. A user list's id is the key of a stack with no frames, which
 * stands for the process, or 0 for the process of -c or -x.
 */
#pragma once

#include "runtime/bpf/abi.h"

#define NTAP_TOKEN_MARK "<ntap:"

enum {
	NTAP_TOKEN_HEAD_BYTES = 24, /* all that comes before the body */
	NTAP_WALK_FRAMES = 127,	    /* the kernel's default for perf_event_max_stack */
	NTAP_STACK_FRAMES = 128,    /* those, and one that the walk has missed */
	NTAP_WALK_WORDS = 168,	    /* of frame space, to take a stack */
};

enum ntap_token_kind {
	NTAP_TOKEN_STACK = 's',
	NTAP_TOKEN_KERNEL_LIST = 'k',
	NTAP_TOKEN_USER_LIST = 'u',
};

/* Each is the first letter of the word that the tapset uses. */
enum ntap_frame_style {
	NTAP_AS_HEX = 'h',
	NTAP_AS_CALLERS = 'c', /* hex too, but with no space at the end */
	NTAP_AS_FULL = 'f',
	NTAP_AS_SIMPLE = 's',
	NTAP_AS_BRIEF = 'b',

	/* These are for one address, and end no line. */
	NTAP_AS_NAME = 'n',
	NTAP_AS_DATA = 'd',
	NTAP_AS_MODULE = 'm',
};

#define NTAP_UNKNOWN_MODULE "<unknown>"

struct ntap_stack {
	u64 first_ns, last_ns; /* when a user stack was seen, which tells what was mapped */
	u32 pid;
	u8 is_user;
	u8 count;
	u8 walked; /* how many frames the kernel gave; 0 if the script wanted fewer */
	u8 unused;
	u64 frames[NTAP_STACK_FRAMES];
};
