/*
 * Reads a command line by the tables, in three steps: getopt cuts it into options, knowing those of
 * every command; the command is chosen; and each option is matched to that command's row for it.
 * So an option in the wrong place is told from an unknown one. argp would give neither that nor
 * our own messages.
 */
#include <assert.h>
#include <errno.h>
#include <getopt.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/base/names.h"
#include "runtime/cli/table.h"
#include "runtime/record/writer.h"
#include "runtime/system/kernel/access.h"

enum {
	OPERAND = 1,
	FIRST_LONG_OPTION = 256,
	BUNDLE_PASS = 4,
};

typedef LIST(struct typed_option) typed_options;

struct spellings {
	name_list names; /* a long one's code is FIRST_LONG_OPTION and its place here */
	const char *letters;
	LIST(struct option) long_options;
};

static struct spellings all_spellings(struct arena *arena)
{
	struct spellings all = { .letters = "-:" };

	for (const struct option_row *row = option_table; row->names; row++) {
		name_list names = split_names(arena, row->names, ", ");

		EACH (name, names) {
			struct option option = { name + 2, row->value != NULL, NULL,
						 FIRST_LONG_OPTION + (int)all.names.count };

			if (has_name(all.names, name))
				continue;
			PUSH(arena, all.names, name);
			if (name[1] == '-')
				PUSH(arena, all.long_options, option);
			else
				all.letters = arena_printf(arena, "%s%c%s", all.letters, name[1],
							   row->value ? ":" : "");
		}
	}
	PUSH(arena, all.long_options, (struct option){ 0 });
	return all;
}

static const char *name_of_code(struct arena *arena, const struct spellings *all, int code)
{
	EACH (name, all->names)
		if (code == FIRST_LONG_OPTION + (int)name_index)
			return name;
	return arena_printf(arena, "-%c", code);
}

/* An unknown option is kept as it was typed, and a value that is missing is NULL. */
static typed_options cut_up(struct command_line *line, int argc, char **argv)
{
	struct arena *arena = line->arena;
	struct spellings all = all_spellings(arena);
	typed_options typed = { 0 };

	optind = 0;
	for (int word = 1, found;
	     (found = getopt_long(argc, argv, all.letters, all.long_options.items, NULL)) != -1;
	     word = optind) {
		int code = found == '?' || found == ':' ? optopt : found;
		bool is_unknown_word = found == '?' && argv[word][1] == '-';
		struct typed_option option = { is_unknown_word ? argv[word]
							       : name_of_code(arena, &all, code),
					       .value = optarg };

		if (found == OPERAND)
			PUSH(arena, line->run.inputs.arguments, optarg);
		else
			PUSH(arena, typed, option);
	}
	while (optind < argc)
		PUSH(arena, line->run.inputs.arguments, argv[optind++]);
	return typed;
}

static const struct command_row *find_command(enum program program, const char *word)
{
	for (const struct command_row *command = command_table; command->id; command++)
		if (command->programs & program && same(command->word, word))
			return command;
	return NULL;
}

/* Not all can yield to a script: `ntap dump run.ntr >dump` has made such a file before we start. */
static const struct command_row *command_of_word(enum program program, const char *word)
{
	const struct command_row *command = find_command(program, word);
	struct stat file;

	if (!command || word[0] == '-' ||
	    (command->id & (COMMAND_NEW | COMMAND_SCRIPTS | COMMAND_TAPSETS) &&
	     stat(word, &file) == 0 && S_ISREG(file.st_mode)))
		command = find_command(program, "");
	assert(command);
	return command;
}

static const struct option_row *find_option(struct arena *arena, enum program program,
					    const struct command_row *command, const char *name)
{
	for (const struct option_row *row = option_table; row->names; row++)
		if (command_takes(program, command, row) &&
		    has_name(split_names(arena, row->names, ", "), name))
			return row;
	return NULL;
}

static name_list commands_that_take(struct arena *arena, enum program program, const char *name)
{
	name_list titles = { 0 };

	for (const struct command_row *command = command_table; command->id; command++)
		if (find_option(arena, program, command, name))
			PUSH(arena, titles,
			     arena_printf(arena, "'%s%s'", command_title(arena, program, command),
					  command->word[0]  ? ""
					  : program == NTAP ? " SCRIPT"
							    : " BUNDLE"));
	return titles;
}

static bool refuse_option(const struct command_line *line, const char *name, struct error *error)
{
	struct arena *arena = line->arena;
	name_list takers = commands_that_take(arena, line->program, name);
	const char *refuser = line->command->word[0] ? line->command->word : "a plain run";

	if (!takers.count) {
		takers = commands_that_take(arena, line->program == NTAP ? NTAPRUN : NTAP, name);
		refuser = program_invocation_short_name;
	}
	if (!takers.count)
		return fail_usage(error, "unknown option '%s'", name);
	return fail_usage(error, "%s takes no %s: it is %s %s", refuser, name,
			  find_command(NTAP | NTAPRUN, name) ? "the command" : "an option of",
			  join_names(arena, takers, ", ", " and "));
}

static bool with_detour(const struct command_line *line, struct typed_option option,
			struct error *error)
{
	for (const struct detour *detour = detours; detour->name; detour++) {
		if (!same(detour->name, option.name) || !(detour->commands & line->command->id) ||
		    (detour->value && !same(detour->value, option.value ?: "")))
			continue;
		if (detour->cause)
			fail_usage(error, "%s", detour->cause);
		return with_help(error, "%s", detour->way_out);
	}
	return false;
}

static bool take(struct command_line *line, struct typed_option option, struct error *error)
{
	const struct option_row *row = option.row;
	name_list *far_words =
		row->reach == TO_FIRST_RUNNER ? &line->remote.first_words : &line->remote.words;

	if (row->value && !option.value)
		return fail_usage(error, "%s needs a value", option.name);
	if (row->reach != STAYS_HERE)
		PUSH(line->arena, *far_words, option.name);
	if (row->reach != STAYS_HERE && row->value)
		PUSH(line->arena, *far_words, option.value);
	line->query.has_most_groups |= same(option.name, "--max-groups");
	return !row->take || row->take(line, option, (char *)line + row->offset, error) ||
	       with_detour(line, option, error);
}

static bool take_all(struct command_line *line, typed_options typed, struct error *error)
{
	EACH (option, typed) {
		const struct command_row *chosen = find_command(line->program, option.name);

		if (chosen && line->command->id == COMMAND_RUN)
			line->command = chosen;
		if (chosen && option.value && same(option.value, "--help")) /* ntap -l --help */
			line->wants_help = true;
	}
	line->run.format = line->command->id == COMMAND_DUMP ? REPORT_CSV : REPORT_TEXT;
	EACH (option, typed) {
		option.row = find_option(line->arena, line->program, line->command, option.name);
		if (!option.row)
			return refuse_option(line, option.name, error) ||
			       with_detour(line, option, error);
		if (!line->wants_help && !take(line, option, error))
			return false;
	}
	return true;
}

/* The operands that name a recording or a bundle, and are "-". */
static size_t count_binary_standard_inputs(const struct command_line *line)
{
	name_list operands = line->run.inputs.arguments;
	size_t count = 0;

	if (!(line->command->id & READERS))
		return line->program == NTAPRUN && operands.count && is_standard(operands.items[0]);
	EACH (operand, operands) {
		name_list paths = split_names(line->arena, operand,
					      line->command->id == COMMAND_COMPARE ? "," : "");

		EACH (path, paths)
			count += is_standard(path);
	}
	return count;
}

static bool check_operands(const struct command_line *line, struct error *error)
{
	name_list operands = line->run.inputs.arguments;
	size_t standard_inputs = count_binary_standard_inputs(line);

	if (operands.count && !line->command->operands[0])
		return fail_usage(error, "%s takes no arguments, not '%s'", line->command->word,
				  operands.items[0]);
	if (!operands.count && line->command->id & READERS)
		return fail_usage(error, "no recording was named");
	if (standard_inputs > 1)
		return fail_usage(
			       error,
			       "standard input can be read only once, so only one file can be -") ||
		       with_help(error, "save the others to files");
	if (standard_inputs && isatty(STDIN_FILENO))
		return fail_usage(error, "- is standard input, which is a terminal") ||
		       with_help(error, "pipe the file in, or name it");
	return true;
}

static bool complete_watch(struct session_settings *run, struct error *error)
{
	struct watch_settings *watch = &run->watch;

	if (!watch->condition && !watch->keep_ns)
		return (!watch->buffer_bytes && !watch->folder_bytes) ||
		       fail_usage(error, "--buffer and --max-size are for the flight recorder") ||
		       with_help(error, "add --when CONDITION, or --keep-last TIME");
	if (!run->recording_path || is_standard(run->recording_path))
		return fail_usage(error, "the flight recorder needs a folder for its files") ||
		       with_help(error, "add -o FOLDER");
	if (run->load.sample > 1)
		return fail_usage(
			       error,
			       "the flight recorder must see every flight, so it takes no --sample") ||
		       with_help(error, "--keep-last and --max-size bound what it saves");
	watch->condition = watch->condition ?: "failed || stuck";
	watch->keep_ns = watch->keep_ns ?: 2 * NS_PER_SECOND;
	watch->buffer_bytes = watch->buffer_bytes ?: 256 << 20;
	watch->folder_bytes = watch->folder_bytes ?: 1 << 30;
	return true;
}

/* What depends on the command, or on several options. */
static bool complete(struct command_line *line, struct error *error)
{
	struct session_settings *run = &line->run;

	line->query.most_groups = run->load.max_groups;
	line->query.wants_heat = line->wants_html && line->command->id == COMMAND_REPORT;
	line->query.interval_ns = (uint64_t)run->interval_ns;
	run->is_top = line->command->id == COMMAND_TOP;
	run->load.is_recording = line->command->id == COMMAND_RECORD;
	if (run->load.is_recording)
		run->recording_path = run->output_path;

	/* Text goes to standard output anyway, but a bundle only when it is asked to. */
	if (run->load.is_recording ||
	    (is_standard(run->output_path) && line->compiler.last_pass != BUNDLE_PASS))
		run->output_path = NULL;
	if (run->load.workload.command && run->load.workload.pid)
		return fail_usage(error, "-c and -x cannot be used together");
	if (!complete_watch(run, error))
		return false;
	if (run->load.is_recording && !run->recording_path)
		return fail_usage(error, "record needs a file to write") ||
		       with_help(error, "add -o RUN.ntr");
	if (run->is_top && run->format != REPORT_TEXT && !run->output_path)
		return fail_usage(
			       error,
			       "top shows text, so --format is only for the report that -o FILE gets") ||
		       with_help(error,
				 "for a program to read each second, use --interval 1 without top");
	if (line->command->id == COMMAND_DUMP && line->query.has_by && !line->wants_trace)
		return fail_usage(error, "dump takes --by only with --format trace");
	if (line->command->id == COMMAND_DUMP && line->query.classed.count)
		return fail_usage(error, "a trace's tracks cannot go by classes") ||
		       with_help(error,
				 "leave " CLASS_SUFFIX " out, or choose the flights with --where");
	if (line->wants_html && run->interval_ns)
		return fail_usage(error, "--format html takes no --interval") ||
		       with_help(error, "its heat map shows the recording over time");
	return true;
}

bool command_line_read(struct arena *arena, enum program program, int argc, char **argv,
		       struct command_line *line, struct error *error)
{
	*line = (struct command_line){ arena, program,
				       command_of_word(program, argc > 1 ? argv[1] : ""),
				       .run = default_session_settings() };

	int skipped = line->command->id != COMMAND_RUN;

	for (int i = 0; i < argc; i++)
		PUSH(arena, line->run.command_line, i ? argv[i] : program_invocation_short_name);
	if (take_all(line, cut_up(line, argc - skipped, argv + skipped), error) &&
	    (line->wants_help || line->wants_version ||
	     (check_operands(line, error) && complete(line, error))))
		return true;
	return !error->help[0] && with_help(error, "'%s --help' lists the options",
					    command_title(arena, program, line->command));
}

const char *command_line_shift(struct command_line *line)
{
	name_list *operands = &line->run.inputs.arguments;

	if (!operands->count)
		return NULL;
	operands->count--;
	return *operands->items++;
}

name_list command_line_inputs(const struct command_line *line)
{
	name_list words =
		split_names(line->arena, line->run.load.workload.command ?: "", " \t\n'\"<;|&()");
	name_list files = { 0 };

	/* A bare first word is looked for on PATH, and so is not the file of that name here. */
	EACH (word, words)
		if (word_index || strchr(word, '/'))
			PUSH(line->arena, files, word);
	return files;
}

bool command_line_check_output(const struct command_line *line, enum content content,
			       name_list inputs, struct error *error)
{
	const struct session_settings *run = &line->run;

	if (!run->recording_path)
		return destination_check(run->output_path, content, inputs, error);
	if (run->watch.condition)
		return line->remote.hosts.count || check_privileges(error);
	return destination_check(run->recording_path, CONTENT_RECORDING, inputs, error) &&
	       (line->remote.hosts.count ||
		(writer_may_open(run->recording_path, run->overwrites, error) &&
		 check_privileges(error)));
}
