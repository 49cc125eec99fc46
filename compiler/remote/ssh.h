/* Shell scripts on another machine, all over one connection of the user's own ssh. */
#pragma once

#include "compiler/remote/errand.h"

struct ssh {
	struct arena *arena;
	struct interrupts *interrupts;
	const char *host;

	const char *folder; /* a private one on this machine */
	char token[33];	    /* random, so that no data holds it */
	struct errand connection;
};

/* The caller sets the first three members. */
bool ssh_prepare(struct ssh *ssh, struct error *error);

/* The script's input ends when the connection does, in whatever way. */
bool ssh_connect(struct ssh *ssh, const char *script, struct error *error);

/* Lets that script end, and removes the folder. */
void ssh_close(struct ssh *ssh);

bool ssh_start(struct ssh *ssh, struct errand *errand, const char *script, struct error *error);

struct request {
	const char *purpose; /* completes "cannot " */
	const char *script;
	const char *input_path;		 /* may be NULL */
	struct destination *destination; /* if NULL, the output is left in `answer` */
	struct text answer;
};

/* Runs a script to its end, and fails if it does. The caller frees the answer. */
bool ssh_request(struct ssh *ssh, struct request *request, struct error *error);

bool fail_interrupted(struct error *error);

/* alpha, of root@alpha or ssh://alpha. */
static inline const char *ssh_host_name(const char *host)
{
	const char *user_end = strrchr(host, '@') ?: strrchr(host, '/');

	return user_end ? user_end + 1 : host;
}
