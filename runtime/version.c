/* The only file that a new commit makes out of date. */
#include "runtime/version.h"

#include <errno.h>
#include <stdio.h>

#include "commit.h"
#include "config.h"
#include "runtime/record/recording.h"

const char ntap_version[] = PACKAGE_VERSION;
const char ntap_commit[] = NTAP_COMMIT;

void version_print(void)
{
	printf("%s %s (commit %s; bundle format %d, recording format %d)\n",
	       program_invocation_short_name, ntap_version, ntap_commit, MANIFEST_FORMAT,
	       RECORDING_FORMAT);
}
