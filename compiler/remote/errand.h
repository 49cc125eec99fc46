/* One ssh process, and what it has printed so far. */
#pragma once

#include <sys/types.h>

#include "compiler/remote/interrupts.h"
#include "runtime/base/destination.h"
#include "runtime/base/text.h"

enum errand_kind {
	ERRAND_CONNECTION, /* may ask for a password, and its messages are shown as they are */
	ERRAND_UNATTENDED,
	ERRAND_TERMINAL, /* has our own input and output */
};

struct inflow {
	int descriptor; /* -1 after its end */
	struct text text;
};

struct errand {
	enum errand_kind kind;
	const char *greeting; /* output begins after this, since login scripts may print */

	pid_t pid; /* 0 unless it has started and has not been waited for */
	int input;
	struct inflow output, messages;
	struct text noise;
};

typedef LIST(struct errand *) errand_list;

/* The caller sets the first two members. With an `input` of -1 it reads a pipe that errand_tell()
 * writes to. */
bool errand_start(struct errand *errand, name_list words, int input, struct error *error);

/* Sends it a short line, if it is still listening. */
void errand_tell(struct errand *errand, const char *word);
void errand_end_input(struct errand *errand);

/* Waits until one of them has printed or has ended. Returns false for an interrupt. */
bool errands_listen(errand_list errands, struct interrupts *interrupts);
bool errand_listen(struct errand *errand, struct interrupts *interrupts);

/* Passes on its output so far. */
void errand_deliver(struct errand *errand, struct destination *destination);

bool errand_has_ended(const struct errand *errand);

enum {
	STATUS_SSH_FAILED = 255
};

/* Kills it if it has not ended, frees its texts, and returns its exit status. */
int errand_finish(struct errand *errand);
