/*
 * The manifest: all that the runtime must know of a compiled script, besides its BPF programs.
 * Objects refer to each other by their index in the manifest's lists.
 *
 * A *width* describes a value: 0 for a number, or the words that a string takes.
 * The values of the enums are part of the bundle format: add at the end.
 */
#pragma once

#include <stdint.h>

#include "runtime/base/error.h"
#include "runtime/base/text.h"
#include "runtime/bundle/field_unit.h"

enum {
	MANIFEST_FORMAT = 5,
	MAX_KEYS = 9,	  /* of an array */
	MAX_PRINTED = 32, /* the values of one print */
	MAX_CAUSES = 64,  /* the lines of one pipeline */
	MAX_EPISODE_KEYS = 6,
};

#define MANIFEST_SECTION ".ntap.manifest"

#if defined(__x86_64__)
#define NATIVE_ARCH "x86_64"
#elif defined(__aarch64__)
#define NATIVE_ARCH "arm64"
#elif defined(__arm__)
#define NATIVE_ARCH "arm"
#else
#error "ntap runs on x86_64, arm64 and arm"
#endif

#define IS_ARM same(NATIVE_ARCH, "arm")

typedef LIST(int64_t) number_list;

static inline int64_t width_words(int64_t width)
{
	return width ? width : 1;
}

static inline size_t total_words(number_list widths)
{
	size_t words = 0;

	EACH (width, widths)
		words += width_words(width);
	return words;
}

enum site_kind {
	SITE_TRACEPOINT,
	SITE_KERNEL_FUNCTION,
	SITE_USER_FUNCTION,    /* or a statement, or a mark */
	SITE_PROFILE,	       /* an interrupt on every CPU, `hz` times a second */
	SITE_RUNNING_MARK,     /* a USDT mark, in whichever programs the loader finds it */
	SITE_COUNTER,	       /* a performance counter on every CPU, by `period` or by `hz` */
	SITE_RUNNING_FUNCTION, /* in whichever files fit the manifest_program of its owner */
	SITE_RING, /* records of one name, in rings of the format that its owner names */
	SITE_KERNEL_STATEMENT, /* an instruction within a function, of one build of its owner */
};

/* The context that the runtime gives a ring's program. */
enum ring_word {
	RING_RECORD, /* these two are addresses in the runtime */
	RING_FILE,
	RING_NS,
	RING_PID,
	RING_LABEL,
	RING_ERA, /* see run/profile/ring_reader.h */
	RING_WORDS,
};

enum {
	MAX_RUNNING_ARGUMENTS = 8, /* a byte of the attachment's cookie for each */
	PASSED_OVER_ARGUMENT = 1,  /* from 0, of a mark that samples */
};

/* A place to attach. Its program is site_N, or for a kprobe site_N_kprobe. */
struct manifest_site {
	enum site_kind kind;
	bool is_return;
	const char
		*owner; /* a module, "vmlinux", a user file's path, or a running mark's provider */
	const char *name;
	const char *build_id;
	int64_t offset;
	bool is_library;
	int64_t semaphore; /* a USDT mark's, as an offset in the file; or 0 */
	int64_t hz;
	bool is_matched;      /* by a wildcard, so it is left out if the kernel will not probe it */
	bool is_found;	      /* among the running programs, so the run says where */
	bool needs_registers; /* of a kernel function, which only a kprobe has */

	/* A running mark. */
	int64_t arguments; /* how many its handlers need */
	bool is_sampled;   /* it is NAME_N for several N, and the program fires each as --sample N
			      picks */

	/* A counter, as perf_event_open() takes it. A breakpoint's `config` is its kind. */
	int64_t type, config, period, length;

	/* What the `offset` of a statement or a breakpoint counts from; empty for address 0. */
	const char *symbol;
	int64_t copy; /* how many namesakes have lower addresses */
};

static inline bool is_breakpoint(const struct manifest_site *site)
{
	return site->kind == SITE_USER_FUNCTION || site->kind == SITE_RUNNING_MARK ||
	       site->kind == SITE_RUNNING_FUNCTION;
}

static inline bool is_in_program(const struct manifest_site *site)
{
	return is_breakpoint(site) || site->kind == SITE_RING;
}

static inline bool is_in_kernel_code(const struct manifest_site *site)
{
	return site->kind == SITE_KERNEL_FUNCTION || site->kind == SITE_KERNEL_STATEMENT;
}

static inline bool is_same_statement(const struct manifest_site *a, const struct manifest_site *b)
{
	return a->offset == b->offset && a->copy == b->copy && same(a->symbol, b->symbol);
}

/* A function whose code shows where a member lies, and so which release a file is. */
struct manifest_witness {
	const char *function, *member;
	number_list offsets; /* in each release */
};

/* A program whose layouts the script has declared, for builds that have only symbols. */
struct manifest_program {
	const char *symbol;   /* that its files define */
	const char *unmarked; /* a provider whose marks they lack; may be empty */
	name_list releases;
	LIST(struct manifest_witness *) witnesses;
};

/* Its handlers have the registers of whatever was running, and no variables. */
static inline bool is_sampling(const struct manifest_site *site)
{
	return site->kind == SITE_PROFILE || site->kind == SITE_COUNTER;
}

enum layout_kind {
	LAYOUT_MEMBER,	   /* `name` is a path, with dots, from struct `scope` */
	LAYOUT_SIZE,	   /* of struct `scope` */
	LAYOUT_ENUMERATOR, /* `name` */
	LAYOUT_PARAMETER,  /* `name` of the site; failing that name, the one at `position` */
	LAYOUT_RETURN,	   /* of the site */
	LAYOUT_SYMBOL,	   /* the address of `name` */
};

enum layout_type {
	LAYOUT_ANY,
	LAYOUT_INTEGER,
	LAYOUT_POINTER,
	LAYOUT_ARRAY,
	LAYOUT_STRUCT,
};

/* A question for the running kernel's BTF. */
struct manifest_layout {
	enum layout_kind kind;
	const char *module, *scope, *name;
	int64_t site, position;
	enum layout_type type;
	const char *struct_name; /* that it is or points to; may be empty */
	bool is_far; /* a parameter that a kprobe reads even if it is not among the first six */
};

static inline bool is_same_layout(const struct manifest_layout *a, const struct manifest_layout *b)
{
	return a->kind == b->kind && a->site == b->site && a->type == b->type &&
	       same(a->name, b->name) && same(a->scope, b->scope) && same(a->module, b->module) &&
	       same(a->struct_name, b->struct_name);
}

/* Code that runs at a site, if the loader enables it. */
struct manifest_handler {
	int64_t site;
	number_list layouts;
	bool is_required_mark; /* a flight that misses it is never complete */
	bool is_abort;
	bool needs_own_btf; /* in the kernel, for the verifier */
};

/* A probe point: a handler, or a list of points, as an alias has. */
struct manifest_choice {
	const char *text;
	bool is_optional;   /* `?`: its list does without it */
	bool is_sufficient; /* `!`: that too, and with it the list ends */
	int64_t handler;    /* -1 for a list */
	LIST(struct manifest_choice *) points;
	const char *absence; /* why a list is empty */
};

/* A probe, or a pipeline's mark. */
struct manifest_hook {
	struct manifest_choice *choice;
	const char *loss;  /* what a run lacks without an optional one; may be empty */
	const char *stage; /* that it ends, if that is all the loss; or empty */
};

enum unit_role {
	UNIT_REQUIRED,
	UNIT_OPTIONAL, /* runs if this machine has all its hooks */
	UNIT_HELPER,   /* a tapset's probe, which runs only if a unit that needs it does */
};

/* A probe or a pipeline: what runs whole, or not at all. */
struct manifest_unit {
	const char *name;
	enum unit_role role;
	LIST(struct manifest_hook *) hooks;
	number_list helpers;
	const char *help;      /* what to do where it cannot run; may be empty */
	name_list left_out;    /* why each running program that it passed over does not fit */
	number_list witnesses; /* those of its helpers that only its causes need */
	number_list helped;    /* for each helper, a bit for each kind of site that needs it */
};

enum fault_kind {
	FAULT_NONE, /* the place only names a line */
	FAULT_BAD_READ,
	FAULT_ARRAY_FULL,
	FAULT_LOST_OUTPUT,
	FAULT_NO_SCRATCH,
	FAULT_STREAM_OVERRUN,
	FAULT_DIVISION,
	FAULT_LONG_LOOP,
	FAULT_ERROR, /* error() was called; its message may have been lost */
	FAULT_EMPTY_STATISTIC,
	FAULT_CONTENDED, /* a minimum or a maximum kept changing under its update */
	FAULT_CALLS_FULL,
	FAULT_STACKS_FULL,
	FAULT_NO_STACK,
	FAULT_OUT_OF_RANGE,
	FAULT_WIDE_SUM,
	FAULT_LOST_EPISODE,
	FAULT_WIDE_VARIANCE,
	FAULT_UNSETTLED,
	LAST_FAULT = FAULT_UNSETTLED,
};

enum {
	KERNEL_LOOP_LIMIT = 128
};

struct manifest_place {
	enum fault_kind fault;
	const char *position; /* FILE:LINE:COLUMN */
};

enum histogram_kind {
	HISTOGRAM_LOG,
	HISTOGRAM_LINEAR,
	HISTOGRAM_FINE, /* for percentiles */
};

enum {
	MAX_CELL_WORDS = 8192
};

struct manifest_histogram {
	enum histogram_kind kind;
	int64_t word, buckets; /* in the cell */
	int64_t low, step;     /* of a linear one */
};

/* A shared array's map is array_N, and a banked one's bank0_N and bank1_N; see vm/sharing.h. */
struct manifest_global {
	const char *name;
	int64_t width;
	number_list key_widths; /* empty for a scalar */
	int64_t max_entries;
	bool wraps;
	bool is_shared, is_banked;
	bool is_settable; /* by -G */
	bool is_shown;	  /* when the run ends */
	int64_t word;	  /* where a scalar that kernel probes use is among ntap_state's globals */
	int64_t full_place; /* of a banked array */
	int64_t initial_number;
	const char *initial_text;

	bool is_statistic;
	int64_t cell_words;
	LIST(struct manifest_histogram *) histograms;
};

static inline size_t value_words(const struct manifest_global *global)
{
	return global->is_statistic ? global->cell_words : width_words(global->width);
}

enum {
	ARGUMENT_COUNT_POSITION = 0 /* $# */
};

/* A use of $N or @N. */
struct manifest_argument {
	int64_t position;
	int64_t global; /* that the loader sets; -1 if the value was bound when compiling */
	bool has_value;
	const char *value; /* the bound one, or a default */
};

enum print_channel {
	CHANNEL_OUTPUT,
	CHANNEL_WARNING,
	CHANNEL_ERROR,
	CHANNEL_STRING,	 /* sprintf */
	CHANNEL_COMMAND, /* system() */
	CHANNEL_EPISODE,
	CHANNEL_NEXT_FILE, /* switch_file() */
};

/* The values of an @episode. Those of its evidence follow its keys. */
enum {
	EPISODE_FROM,
	EPISODE_TO,
	EPISODE_FIRST_KEY,
};

struct manifest_format {
	enum print_channel channel;
	const char *text;
	number_list widths;

	/* An episode's. Its text is that of the evidence alone. */
	const char *cause;
	int64_t keys;
};

struct manifest_function {
	int64_t number_parameters, string_parameters;
	int64_t number_locals, string_locals; /* the parameters among them */
	number_list code;
};

enum trigger_kind {
	TRIGGER_BEGIN,
	TRIGGER_END,
	TRIGGER_TIMER,
	TRIGGER_ERROR,
	TRIGGER_RING, /* describes a file of rings */
};

/* Those of one kind run in the order of the list. */
struct manifest_trigger {
	enum trigger_kind kind;
	int64_t period_ns;
	int64_t function;
	bool is_in_jiffies; /* the period and the spread are, and not in nanoseconds */
	int64_t spread_ns;  /* each period is up to this much longer or shorter, at random */
	bool drains;	    /* it uses a banked global */

	/* A ring's: the format that it describes, and a pattern for the last names of its files. */
	const char *format, *files;
};

struct manifest_stage {
	const char *name, *meaning;
	bool is_remote;
	const char *advice;
	const char *split_from; /* the stage whose time it is without its extension; or empty */
};

struct manifest_part {
	const char *name, *meaning; /* the name is without the stage's */
	int64_t stage;
	int64_t marks; /* a bit for each that ends a span of it */
	const char *advice;
	bool is_remote; /* though its stage is not */
};

/* What episodes of one kind can explain. Where two could explain a moment, the first does. */
struct manifest_cause {
	const char *episode; /* as @episode names it: NAME, or NAME.VARIANT */
	const char *name, *words, *advice;
	int64_t marks;	/* a bit for each that ends a span which it can explain */
	number_list by; /* the fields that must equal the episode's keys */
};

struct manifest_value_name {
	int64_t value;
	const char *name;
};

typedef LIST(struct manifest_value_name *) value_name_list;

struct manifest_field {
	const char *name;
	int64_t width;
	enum field_unit unit;
	int64_t word;	   /* in a flight's slot */
	int64_t sent_word; /* in its pipeline's lane; see bpf/flight_stream.h */
	value_name_list names;
	bool may_be_key; /* and so be here unasked; set by upgrade.c */

	/* A string that the runtime works out from the number that lies in those words. */
	bool is_derived;
	int64_t function;	       /* that does so; not in a recording */
	struct derivation *derivation; /* set while a script runs */
};

/* That it takes in a slot, a lane or a group's key. */
static inline int64_t stored_words(const struct manifest_field *field)
{
	return field->is_derived ? 1 : width_words(field->width);
}

/* NULL if the field has no name for it. */
static inline const char *name_of_value(const struct manifest_field *field, int64_t value)
{
	EACH (named, field->names)
		if (named->value == value)
			return named->name;
	return NULL;
}

/* One in a program runs for each process that has that build, and knows where its offset lies. */
struct manifest_survey {
	int64_t function;
	const char *owner, *build_id; /* as a site's; empty for the kernel */
	int64_t offset;
	const char
		*mark; /* or a running mark of that owner, whose semaphore stands for the offset */
};

/* Its slots are the map flights_N, and its lanes lanes_N. */
struct manifest_pipeline {
	const char *name, *flights_word, *rate_word;
	int64_t unit;
	LIST(struct manifest_stage *) stages;
	number_list stage_of_mark; /* mark 0 is the start, and has none */
	int64_t optional_marks;	   /* a bit for each */
	LIST(struct manifest_field *) fields;
	int64_t stamps_word;
	bool has_bytes;
	LIST(struct manifest_part *) parts;
	number_list identity; /* its fields, in the order in which sampling hashes them */
	int64_t bytes_field;  /* if it has_bytes */

	bool counts_failures;
	number_list why_failed; /* the number field that says, if there is one */
	number_list
		key_widths;  /* the keys begin a slot, whether they are among the fields or not */
	bool is_per_process; /* a process id follows them */
	LIST(struct manifest_survey *) surveys;

	bool has_declarations; /* the three below are what its script said */
	bool is_client;
	number_list tracks; /* the fields that part a timeline */
	bool nests;	    /* on those tracks a flight lies inside the one that outlasts it */

	LIST(struct manifest_cause *) causes;

	/* Only for a recording: the fields that name what its flights share, and whose they are. */
	number_list shared, sharers;
	int64_t shared_marks; /* a bit for each that ends a span there; 0 for all local ones */

	bool polls;	    /* so a message may wait for it unseen, */
	int64_t poll_marks; /* unless the flight passed one of these */

	/* Only for a recording. A client's flights that start at its address are made for it. */
	number_list forwarded;	/* that address, and perhaps a length */
	number_list forwarders; /* what else they have in common */
	int64_t forward_marks;	/* a bit for each that ends a span in which it waits for them */
	number_list servers;	/* of a client: the fields that name the other end */

	int64_t summed_marks; /* a bit for each of its waits', which have no stamp until it ends */
	bool is_awaited;      /* so --sample passes over none of its flights */
};

#define NO_FIELD SIZE_MAX

static inline size_t field_named(const struct manifest_pipeline *pipeline, const char *name)
{
	EACH (field, pipeline->fields)
		if (same(field->name, name))
			return field_index;
	return NO_FIELD;
}

static inline bool has_causes(const struct manifest_pipeline *pipeline)
{
	return pipeline->causes.count;
}

static inline size_t pipeline_rows(const struct manifest_pipeline *pipeline)
{
	return pipeline->stages.count + pipeline->parts.count;
}

/* A bit for each that ends remote time. */
static inline uint32_t remote_marks(const struct manifest_pipeline *pipeline)
{
	uint32_t marks = 0;

	EACH (stage, pipeline->stage_of_mark)
		if (stage_index && pipeline->stages.items[stage]->is_remote)
			marks |= 1U << stage_index;
	EACH (part, pipeline->parts)
		marks |= part->is_remote ? part->marks : 0;
	return marks;
}

/* A lane holds the stamps and then the fields. */
static inline size_t pipeline_lane_words(const struct manifest_pipeline *pipeline)
{
	size_t words = pipeline->stage_of_mark.count;

	EACH (field, pipeline->fields)
		if ((size_t)(field->sent_word + stored_words(field)) > words)
			words = field->sent_word + stored_words(field);
	return words;
}

/* It has the maps blocks_N, bands_N and slowest_N, and if it is grouped groups_N and keys_N. */
struct manifest_profile {
	int64_t pipeline;
	number_list by; /* its pipeline's fields */
	bool spills; /* flights of late groups, to the runtime (bpf/groups.h); set by upgrade.c */
};

/* Those of a module or of the kernel proper that the script needs; see carried.h. */
struct manifest_types {
	const char *module, *build_id;
	const char *btf; /* in hex */
};

/* How a bundle's programs were built. It is not stored: upgrade.c knows it of each format. */
struct bundle_traits {
	size_t config_bytes;		  /* of struct ntap_config, before its two arrays */
	size_t layout_room, handler_room; /* in those; with blanks for handlers, the second is 0 */
	bool is_sealed;
	bool sends_flights;	  /* to be recorded */
	bool has_bands;		  /* and keeps its slowest flights */
	bool lays_flights_by_way; /* all first ways first, and not by their slots */
	bool finds_overdue;	  /* its marks know NTAP_OVERDUE */
	bool has_extras;
	bool has_block_tables;	    /* blocks_N, in place of ntap_histograms */
	bool keeps_slots_with_sets; /* and has no ntap_sets */
};

struct manifest {
	int64_t format;
	const char *arch, *script;
	const char *version; /* of the ntap that compiled it; may be empty */
	struct bundle_traits traits;
	LIST(struct manifest_site *) sites;
	LIST(struct manifest_layout *) layouts;
	LIST(struct manifest_handler *) handlers;
	LIST(struct manifest_unit *) units;
	LIST(struct manifest_place *) places;
	LIST(struct manifest_global *) globals;
	LIST(struct manifest_argument *) arguments;
	LIST(struct manifest_format *) formats;
	LIST(struct manifest_function *) functions;
	LIST(struct manifest_trigger *) triggers;
	LIST(struct manifest_pipeline *) pipelines;
	LIST(struct manifest_profile *) profiles;
	LIST(struct manifest_types *) types;
	LIST(struct manifest_program *) programs;
	name_list strings;
	bool has_counters; /* each profile then has a map use_N */
	bool keeps_fields; /* its pipelines store every field, not only those that the script uses
			    */
};

/* NULL if none is declared. */
static inline struct manifest_program *program_with(const struct manifest *manifest,
						    const char *symbol)
{
	EACH (program, manifest->programs)
		if (same(program->symbol, symbol))
			return program;
	return NULL;
}

/* The user asked for no report of such a pipeline, so no notice need name it. */
static inline bool is_only_awaited(const struct manifest *manifest, int64_t unit)
{
	EACH (profile, manifest->profiles)
		if (manifest->pipelines.items[profile->pipeline]->unit == unit)
			return false;
	EACH (pipeline, manifest->pipelines)
		if (pipeline->unit == unit)
			return pipeline->is_awaited;
	return false;
}

static inline bool looks_for_causes(const struct manifest *manifest)
{
	EACH (pipeline, manifest->pipelines)
		if (has_causes(pipeline))
			return true;
	return false;
}

/* As JSON, in ASCII. */
void manifest_encode(const struct manifest *manifest, struct text *json);

/* Upgrades an older manifest. Refuses one that is of a newer format, or that manifest_check() does.
 */
struct manifest *manifest_decode(struct arena *arena, const char *json, size_t length,
				 struct error *error);

/* Checks every index and size, so that the rest of the runtime can use them as they are. */
bool manifest_check(const struct manifest *manifest, struct error *error);
bool manifest_pipeline_is_sound(const struct manifest_pipeline *pipeline);

/* Takes out its causes, and the helpers that only they need. */
void manifest_drop_causes(const struct manifest *manifest);

/* Refuses one that was compiled for another architecture. */
bool manifest_is_native(const struct manifest *manifest, struct error *error);
