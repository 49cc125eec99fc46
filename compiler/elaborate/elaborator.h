/*
 * What the steps of pass 2 share. In order:
 *
 *	lower	probes and pipelines become handlers, with what they use from tapsets
 *	infer	values get their types, and $variables and members become reads
 *	check	each handler does only what its back end can
 *	prune	what nothing needs is dropped
 *	share	each global gets its place
 */
#pragma once

#include "compiler/elaborate/elaborate.h"
#include "compiler/types/kernel_code.h"
#include "runtime/base/hash_table.h"

struct searched_function {
	const struct ast_item *item;
	bool needs_probe;
};

/* A running program's file that a probe or a mark cannot use. */
struct misfit {
	const char *path;
	struct error why;
};

typedef LIST(const struct misfit *) misfit_list;

struct found_programs {
	struct user_processes *processes; /* NULL until it is needed */
	struct user_survey *survey;	  /* likewise */
	misfit_list misfits;		  /* of the probe or the pipeline that is being lowered */
	misfit_list excluded;		  /* from all of that pipeline's marks */
};

struct opened_kernel_code {
	const char *module;
	struct kernel_code *code;
};

struct elaborator {
	struct arena *arena;
	const struct elaboration_input *input;
	struct diagnostics *diagnostics;
	struct ir_program *program;
	struct kernel_view kernel;
	user_file_list user_files;
	LIST(struct opened_kernel_code) kernel_files;
	struct found_programs found;
	struct error refusal; /* why the last access that failed did so */
	LIST(const struct source *)
	used_sources; /* whose probes and profiles are part of the script */
	handler_list handlers;
	size_t points, nodes; /* made so far; both are limited */
	bool is_past_limit;
	unsigned int walk;

	TABLE(ast_item_list) items; /* of all files, by name */
	LIST(struct searched_function *) searched_functions;
	name_list syscall_names;

	LIST(const struct ast_item *)
	unfinished; /* pipelines that are lowering those that they wait for */
	LIST(struct ir_episode *) episodes;
	ir_list tellings; /* the calls of @episode */
};

static inline const struct architecture *architecture_of(const struct elaborator *elaborator)
{
	return elaborator->program->architecture;
}

/* Where code is being lowered. */
struct scope {
	struct elaborator *elaborator;
	struct ir_body *body;
	struct ir_handler *handler; /* one of these two */
	struct ir_function *function;
	unsigned int loops;
	bool is_trial; /* the code is only being tried out, as for @defined */

	/* The probe that $variables are those of; NULL in a function that asks for none. */
	struct ir_handler *owner;
	const struct ir_site *site;
};

/* names.c */

/* As seen from the span: in its own file, and then in the tapsets. */
const struct ast_item *find_item(struct elaborator *elaborator, enum ast_item_kind kind,
				 const char *name, struct span from);
const struct ast_item *find_item_with(struct elaborator *elaborator, enum ast_item_kind kind,
				      const char *name, struct span from, size_t parameters);

/* These and others, of any kind. */
ast_item_list items_named(struct elaborator *elaborator, const char *name);
name_list visible_names(struct elaborator *elaborator, enum ast_item_kind kind, struct span from);
void add_definitions(struct elaborator *elaborator, const struct ast_file *file);
struct ir_variable *global_for(struct elaborator *elaborator, const struct ast_item *item);

/* Returns NULL for a name that is new here, which new_local() then makes a variable. */
struct ir_variable *find_variable(struct scope *scope, const char *name, struct span span);
struct ir_variable *find_local(struct scope *scope, const char *name);
struct ir_variable *new_local(struct scope *scope, const char *name, struct span span);
struct ir_variable *new_temporary(struct scope *scope, struct span span);

/* functions.c */

/* By name and number of arguments; NULL if there is none. */
const struct ast_item *find_function(struct elaborator *elaborator, const struct ast_node *call);
const struct ast_item *next_overload(struct elaborator *elaborator, const struct ast_item *item);
struct ir_function *function_for(struct scope *caller, const struct ast_item *item,
				 struct span call);
void lower_function(struct elaborator *elaborator, struct ir_function *function);

/* arguments.c */

/* Records that the argument has shaped the script. Returns NULL if it was not given. */
const char *fix_argument(struct elaborator *elaborator, int64_t position);

struct ir_variable *argument_global(struct elaborator *elaborator, const struct ast_node *argument);

/* These take a literal or an argument, whose value they bind. They report what is neither. */
const char *constant_string(struct elaborator *elaborator, const struct ast_node *node);
bool constant_number(struct elaborator *elaborator, const struct ast_node *node, int64_t *number);

/* lower.c, calls.c */

struct ir_node *lower_expression(struct scope *scope, const struct ast_node *node);
/* Adds the statements of a block, which may be NULL, to the code. */
void lower_into(struct scope *scope, struct ir_node *code, const struct ast_node *block,
		const struct trail *trail);
struct ir_node *lower_call(struct scope *scope, const struct ast_node *call);
struct ir_node *lower_operator(struct scope *scope, const struct ast_node *call);
bool check_argument_count(struct scope *scope, const struct ast_node *call, size_t least,
			  size_t most);

/* Adds the call's arguments, from `first` on, to the node. */
struct ir_node *with_arguments(struct scope *scope, const struct ast_node *call, size_t first,
			       struct ir_node *made);

/* builtin_calls.c, printing.c */

struct ir_node *lower_builtin(struct scope *scope, const struct ast_node *call,
			      const struct builtin *builtin);
const struct printer *printer_find(const char *name);
void printer_add_names(struct arena *arena, name_list *names);
struct ir_node *lower_print(struct scope *scope, const struct ast_node *call,
			    const struct printer *printer);

/* Of `values`: two times, a string of evidence, and then keys. */
struct ir_node *print_episode(struct scope *scope, struct span span, ir_list values);

/* Stands in for an expression whose mistake has been reported. */
struct ir_node *placeholder(struct scope *scope, struct span span);

/* entry.c */

/* What tells a call from the others of its thread. */
struct ir_node *call_frame(struct elaborator *elaborator, const struct ir_site *site,
			   struct span span);

/* points.c */

/* What is to run at each point of a probe or a mark. */
struct probe_text {
	struct ir_unit *unit; /* NULL if the points are only being listed */
	const struct ast_node *body, *at;
	struct ir_pipeline *pipeline;
	const struct ir_mark *mark; /* NULL in a pipeline's survey */
};

/* Returns NULL if no site is among the points. */
struct ir_choice *expand_points(struct elaborator *elaborator, ast_point_list points,
				const struct probe_text *text);
struct ir_handler *new_handler(struct elaborator *elaborator, enum handler_kind kind,
			       struct span span);

/* One kind of probe point. */
struct point_kind {
	const char *shape;

	/* Adds a handler for each place that the point stands for, or says why there is none. */
	bool (*resolve)(struct elaborator *elaborator, const struct ast_point *point,
			handler_list *handlers, struct error *absence);
};

/* Each list ends with an empty entry. */
extern const struct point_kind kernel_points[], data_points[], syscall_points[], user_points[],
	running_points[], ring_points[], trigger_points[], pipeline_points[];

const struct ast_node *point_parameter(const struct ast_point *point, size_t component);
bool point_ends_with(const struct ast_point *point, const char *name);

/* point_user_files.c */

/* Those of the run, or with a number that one. */
struct user_processes *processes_of(struct elaborator *elaborator, pid_t pid);

/* Of several builds, the one that the site is in; it may be NULL. */
struct user_file *open_user_file(struct elaborator *elaborator, const struct ir_site *site,
				 const char *name, struct error *error);
void close_user_files(struct elaborator *elaborator);

/* found_programs.c */

/* Those that define the symbol, and have no marks of the provider, which may be NULL. */
running_list find_running_files(struct elaborator *elaborator, const char *symbol,
				const char *provider);
struct user_file *file_with_type(struct elaborator *elaborator, struct user_file *probed,
				 const char *type, const char *symbol);
const struct misfit *misfit_among(misfit_list misfits, const char *path);
void add_misfit(struct elaborator *elaborator, const char *path, const struct error *why);

/* Takes back the choice's handlers in each found file that lacks something that they read. */
void retract_misfits(struct elaborator *elaborator, struct ir_choice *choice, struct ir_unit *unit);

/* Excludes each found file that has only some of the required marks. Returns whether any does. */
bool exclude_partial_files(struct elaborator *elaborator, const struct ir_unit *unit);

/* Ends the unit's search, and gives it the reasons for the files that it has nothing in. */
void note_misfits(struct elaborator *elaborator, struct ir_unit *unit);

/* declared_programs.c */

void declare_programs(struct elaborator *elaborator, ast_item_list all);
void refuse_places(struct elaborator *elaborator,
		   const struct ast_item *item); /* in the kernel's */
struct user_file *declared_program(struct elaborator *elaborator, const char *symbol); /* or NULL */

/* defined.c */

/* Whether the program has all that the code reads. If not, `refusal` says why. */
bool fits_program(struct elaborator *elaborator, struct ir_node *code);

/* access_user.c */

/* What $$parms and $$locals show, without the $. */
name_list user_parameter_names(const struct ir_site *site);
name_list user_local_names(const struct ir_site *site);

/* A declared program's enumerator; NULL if it has none of that name. */
struct ir_node *declared_constant(struct elaborator *elaborator, const struct ir_site *site,
				  const char *name, struct span span);

/* The stack pointer as it will be once the site's function has returned, or NULL if unknown. */
struct ir_node *user_frame_address(struct elaborator *elaborator, const struct ir_site *site,
				   struct span span);

/* pipelines.c */

/* NULL after a mistake. */
const struct ast_item *find_pipeline(struct elaborator *elaborator, const char *name,
				     struct span span);
struct ir_pipeline *await_pipeline(struct elaborator *elaborator, const struct ast_name *name);
void require_pipeline(struct ir_pipeline *pipeline);
void lower_profile(struct elaborator *elaborator, const struct ast_item *item);
void lower_mark(struct elaborator *elaborator, struct ir_pipeline *pipeline,
		const struct ast_mark *written, const struct ir_mark *mark);
const char *mark_meaning(struct arena *arena, const struct ast_mark *mark, bool of_part);
struct ir_handler *lower_filter(struct elaborator *elaborator, struct ir_pipeline *pipeline,
				const struct ast_node *condition);

/* These find a key or a field, or report that there is none. The second has it reported. */
struct ir_variable *find_field(struct elaborator *elaborator, const struct ir_pipeline *pipeline,
			       const struct ast_name *name);
struct ir_variable *use_field(struct elaborator *elaborator, const struct ir_pipeline *pipeline,
			      const struct ast_name *name);

/* causes.c */

void report_no_stage(struct elaborator *elaborator, const struct ast_item *pipeline,
		     const struct ast_row *row, name_list names);

/* A bit for each mark that ends a span of these stages and parts. */
int64_t marks_of_rows(struct elaborator *elaborator, const struct ir_pipeline *pipeline,
		      ast_row_list rows);

/* What was said of a stage still holds of the time that an extension has taken from it. */
int64_t with_inserted(const struct ir_pipeline *pipeline, int64_t marks);
void add_advice(struct elaborator *elaborator, const struct ir_pipeline *pipeline);
void add_causes(struct elaborator *elaborator, struct ir_pipeline *pipeline);

/* derived_fields.c */

void use_derived_field(struct elaborator *elaborator, const struct ir_pipeline *pipeline,
		       struct ir_variable *field);
void refuse_derived_field(struct elaborator *elaborator, const struct ir_variable *field,
			  struct span use);

/* episodes.c */

/* It brings in the tapsets that tell of such episodes. */
struct ir_episode *listen_for_episode(struct elaborator *elaborator, const char *name);
struct ir_node *lower_episode(struct scope *scope, const struct ast_node *call);

/* Once types are known: that the keys of each fit the fields of its cause. */
void check_episodes(struct elaborator *elaborator);

/* extensions.c */

struct ast_item *with_extensions(struct elaborator *elaborator, const struct ast_item *declared);

/* waits.c */

/* Takes the `wait` lines out of the item's marks, and puts summed marks in their place. */
bool expand_waits(struct elaborator *elaborator, struct ast_item *item, wait_list *waits);
void lower_waits_at_points(struct elaborator *elaborator, struct ir_pipeline *pipeline);
void lower_waits_for_flights(struct elaborator *elaborator, const struct ir_pipeline *pipeline);

/* Once all is lowered. */
void inherit_fields(struct elaborator *elaborator);

/* failure.c */

void require_number(struct elaborator *elaborator, struct ir_variable *field,
		    const struct ast_name *use);
void add_failure(struct elaborator *elaborator, struct ir_pipeline *pipeline);

/* flight_survey.c */

void add_survey(struct elaborator *elaborator, struct ir_pipeline *pipeline);
void enlist_survey(struct elaborator *elaborator, struct ir_pipeline *pipeline,
		   struct ir_handler *handler);

/* Fills in `made`, a call of @found or @gone. */
struct ir_node *lower_finding(struct scope *scope, const struct ast_node *node,
			      struct ir_node *made);

/* The later steps. */

void infer_types(struct elaborator *elaborator);

/* Rewrites an IR_CONTEXT, IR_MEMBER or IR_ELEMENT, or leaves it and, if `reports`, says why. */
bool resolve_access(struct elaborator *elaborator, struct ir_node *node, bool reports);
name_list parameter_names(struct elaborator *elaborator, const struct ir_site *site);
name_list member_names(struct elaborator *elaborator, const struct ctype *type);
const struct ctype *pointer_to(const struct elaborator *elaborator, const struct ctype *target);

/* An IR_LAYOUT or IR_NUMBER, or NULL if it cannot be known. */
struct ir_node *size_of(struct elaborator *elaborator, const struct ctype *type, struct span span);

void check_variables(struct elaborator *elaborator);
void check_back_ends(struct elaborator *elaborator);
/* Before inference: what a tapset offers and the script does not use need not even resolve. */
void prune_offers(struct elaborator *elaborator);
void prune(struct elaborator *elaborator);
void promote_helpers(struct elaborator *elaborator);
void keep_needed_units(struct elaborator *elaborator);
void share_globals(struct elaborator *elaborator);
