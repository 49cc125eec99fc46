#include "compiler/remote/incidents.h"

#include "runtime/base/clock.h"
#include "runtime/record/archive.h"

#define SAVED "saved "

/* An incident lasts for 2 s after each signal. */
const char incident_listener[] =
	"holder=; while read -r word <&3; do\n"
	"  [ $word = save ] && { kill -USR1 $runner; continue; }\n"
	"  [ -z \"$holder\" ] || kill $holder; holder=\n"
	"  [ $word = free ] || { while kill -USR1 $runner; do sleep 1; done & holder=$!; }\n"
	"done\n";

bool incidents_hear(struct far_run *run, const char *words)
{
	struct arena *arena = run->machine.ssh.arena;

	if (!run->archive)
		return true;
	if (begins_with(words, "incident: set off by SIGUSR1"))
		return false;
	if (begins_with(words, "incident: "))
		run->has_incident = !run->is_held;
	if (begins_with(words, SAVED) || begins_with(words, "warning: the incident"))
		run->has_incident = false;
	if (!begins_with(words, SAVED) ||
	    !begins_with(words + strlen(SAVED), run->machine.recording))
		return true;
	PUSH(arena, run->saved, arena_strdup(arena, words + strlen(SAVED)));
	return false;
}

void incidents_relay(far_run_list runs)
{
	struct interrupts *interrupts = runs.items[0]->machine.ssh.interrupts;

	EACH (run, runs) {
		bool should_hold = false;

		/* Until it is armed, the signal would end it. */
		if (!run->archive || !run->is_armed)
			continue;
		EACH (other, runs)
			should_hold |= other != run && other->has_incident;
		if (should_hold != run->is_held)
			errand_tell(&run->errand, should_hold ? "hold" : "free");
		if (interrupts->should_save)
			errand_tell(&run->errand, "save");
		run->is_held = should_hold;
		run->has_incident &= !should_hold; /* or two would hold each other for ever */
	}
	interrupts->should_save = false;
}

/* `said` is the far path, a colon, and a summary. */
static void fetch(struct far_run *run, const char *said)
{
	struct machine *machine = &run->machine;
	struct arena *arena = arena_new();
	const char *summary = strchrnul(said + strlen(machine->recording), ':');
	const char *path = archive_new_path(run->archive, arena, ssh_host_name(machine->ssh.host),
					    clock_ns(CLOCK_REALTIME));
	struct destination file = { 0 };
	struct error error = { 0 };

	if (destination_open(&file, path, CONTENT_RECORDING, &error) &&
	    machine_fetch_recording(machine, arena_strndup(arena, said, summary - said), &file,
				    &error))
		notice("%s: " SAVED "%s%s", machine->ssh.host, path, summary);
	else
		error_report(&error);
	archive_make_room(run->archive, path, file.bytes);
	destination_abandon(&file);
	arena_free(arena);
}

void incidents_fetch(struct far_run *run)
{
	EACH (said, run->saved)
		fetch(run, said);
	run->saved.count = 0;
}
