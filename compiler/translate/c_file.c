/* The sites' programs, and the file around them. */
#include "compiler/translate/c_writer.h"
#include "runtime/base/escape.h"
#include "runtime/bpf/blank_abi.h"

enum {
	PRINT_RING_BYTES = 8 << 20,
	EPISODE_RING_BYTES = 1 << 20,
	EXIT_RING_BYTES = 4096,
};

/* Several are marks that share their opening. */
static void write_handlers(struct c_writer *site, handler_list handlers)
{
	struct c_file *file = site->file;
	const struct ir_handler *first = handlers.items[0];
	struct c_writer writer = c_writer_new(file);
	struct text is_enabled = { 0 };

	writer.handler = first;
	writer.site = site->site;
	writer.first_handler = site->first_handler;
	writer.arguments = site->arguments;
	if (!first->mark)
		c_begin_handler(&writer, first->body.variables, first->body.code);
	else if (first->mark->flags & MARK_START)
		c_start(&writer);
	else
		c_later_marks(&writer, handlers);
	c_line(&writer, "return true;");
	c_hand_in_layouts(&writer, first);
	c_declare_frame(&writer, first);

	/* A wildcard's handlers mostly come out the same, and are then compiled only once. */
	const char *name =
		c_define(&writer, first->site.place->is_matched ? "NTAP_CALLED" : "NTAP_INLINE",
			 "handler", "struct ntap_hit *hit", &file->handlers);

	EACH (handler, handlers)
		text_printf(&is_enabled, "%s%s", handler_index ? " || " : "",
			    c_is_enabled(site, handler));
	c_open(site, "if (%s)", text_finish(&is_enabled, site->arena));
	c_line(site, "hit->site = %s;", c_site_for_backtraces(&first->site));
	c_line(site, "%s(hit);", name);
	c_close(site);
}

static void write_all_handlers(struct c_writer *site)
{
	const struct translator *translator = site->file->translator;
	handler_list run = { 0 };

	EACH (handler, translator->site_handlers) {
		if (translator->manifest->handlers.items[handler_index]->site != site->site)
			continue;
		if (!run.count)
			site->first_handler = handler->index;
		if (run.count && !c_shares_opening(run.items[run.count - 1], handler)) {
			write_handlers(site, run);
			run.count = 0;
		}
		PUSH(site->arena, run, handler);
	}
	if (run.count)
		write_handlers(site, run);
}

static const char *load_argument(struct c_writer *site, const struct c_argument *argument,
				 bool has_registers)
{
	const struct manifest *manifest = site->file->translator->manifest;
	const struct architecture *architecture = site->file->translator->program->architecture;
	const char *word = has_registers ? "ntap_context_register" : "ntap_context_word";
	long long layout = argument->layout;

	if (argument->constant)
		return argument->constant;
	if (layout < 0 && argument->word < FRAME_WORD)
		return arena_printf(site->arena, "ntap_mark_argument(context, %lld)",
				    (long long)running_mark_word(argument->word));
	if (layout < 0 && argument->word == FRAME_WORD && !has_registers)
		return "ntap_trampoline_frame(context)";
	if (layout < 0 && argument->word == FRAME_WORD && architecture->word_bytes == 4 &&
	    manifest->sites.items[site->site]->is_return)
		return "ntap_arm_returned_frame(context)";
	if (layout < 0 &&
	    argument->word == FRAME_WORD) /* the stack pointer, once it has returned */
		return arena_printf(site->arena, "%s(context, %d) + %d", word,
				    architecture->stack_pointer_word,
				    manifest->sites.items[site->site]->is_return
					    ? 0
					    : architecture->return_address_bytes);
	if (layout < 0)
		return arena_printf(site->arena, "%s(context, %lld)", word,
				    (long long)argument->word);
	if (has_registers && architecture->word_bytes == 4)
		return arena_printf(site->arena, "ntap_arm_argument(context, %lld)", layout);
	if (has_registers && manifest->layouts.items[layout]->kind == LAYOUT_RETURN)
		return arena_printf(site->arena, "%s(context, %d)", word,
				    architecture->return_value_word);
	if (has_registers && manifest->layouts.items[layout]->position >= NTAP_NEAR_ARGUMENTS) {
		manifest->layouts.items[layout]->is_far = true;
		c_include(site->file, "far_arguments");
		return arena_printf(site->arena, "ntap_far_argument(context, %lld, %d)", layout,
				    architecture->stack_pointer_word);
	}
	return arena_printf(site->arena, "ntap_%s_argument(context, %lld)",
			    has_registers ? "register" : "listed", layout);
}

static void write_program(struct c_writer *site, const char *run, const char *section,
			  const char *suffix, bool has_registers)
{
	const struct manifest *manifest = site->file->translator->manifest;
	struct c_writer writer = c_writer_new(site->file);
	const struct manifest_site *place = manifest->sites.items[site->site];
	struct text head = { 0 };

	if (!has_registers && !is_in_program(place)) { /* no others are skipped by preemption */
		c_include(site->file, "stand_ins");
		c_line(&writer, "NTAP_AWAIT_TURN(%lld, context);", (long long)site->site);
	}
	c_line(&writer, "if (!ntap_is_armed()%s) return 0;",
	       is_breakpoint(place) ? " || !ntap_is_watched_process()" : "");
	if (same(manifest->arch, "arm")) {
		c_include(site->file, "arm");
		c_line(&writer, "ntap_stay_interpreted();");
	}
	c_line(&writer, "long arguments[%zu];", site->arguments->count ?: 1);
	EACH (argument, *site->arguments)
		c_line(&writer, "arguments[%zu] = %s;", argument_index,
		       load_argument(site, argument, has_registers));
	c_line(&writer, "%s(context, arguments);", run);
	c_line(&writer, "return 0;");
	text_printf(&head, "SEC(");
	text_add_escaped(&head, section, AS_C);
	text_printf(&head, ") int site_%lld%s(void *context)", (long long)site->site, suffix);
	c_finish(&writer, text_finish(&head, writer.arena), &site->file->handlers);
}

/*
 * A kernel function has a program for each way to hook it. They share the handlers' code, as do
 * functions that have the same handlers.
 */
static void write_site(struct c_file *file, const struct manifest_site *site, int64_t index)
{
	struct c_writer writer = c_writer_new(file);
	c_argument_list arguments = { 0 };

	writer.site = index;
	writer.arguments = &arguments;
	c_line(&writer, "struct ntap_hit own = ntap_hit_begin(context, arguments), *hit = &own;");
	if (site->kind == SITE_RING) {
		c_line(&writer, "hit->now_ns = ntap_context_word(context, %d);", RING_NS);
		c_line(&writer, "hit->era = ntap_context_word(context, %d);", RING_ERA);
	}
	if (site->kind == SITE_RUNNING_FUNCTION)
		c_line(&writer, "hit->release = bpf_get_attach_cookie(context);");
	write_all_handlers(&writer);
	c_line(&writer, "return true;");

	const char *run = c_define(&writer, is_in_kernel_code(site) ? "NTAP_CALLED" : "NTAP_INLINE",
				   "run", "void *context, const long *arguments", &file->handlers);

	switch (site->kind) {
	case SITE_TRACEPOINT:
	case SITE_RING:
		write_program(&writer, run, "raw_tp", "", false);
		break;
	case SITE_KERNEL_FUNCTION:
		write_program(&writer, run,
			      arena_printf(writer.arena, "%s/%s",
					   site->is_return ? "fexit" : "fentry", site->name),
			      "", false);
		/* fall through */
	case SITE_KERNEL_STATEMENT:
		write_program(&writer, run, "kprobe", "_kprobe", true);
		break;
	case SITE_RUNNING_MARK:
		c_include(file, "running_marks");
		/* fall through */
	case SITE_USER_FUNCTION:
	case SITE_RUNNING_FUNCTION:
		write_program(&writer, run, "uprobe", "", true);
		break;
	case SITE_PROFILE:
	case SITE_COUNTER:
		write_program(&writer, run, "perf_event", "", true);
		break;
	}
}

static void include_if(struct text *out, bool is_used, const char *name)
{
	if (is_used)
		text_printf(out, "#include \"runtime/bpf/%s.h\"\n", name);
}

/* Each header brings maps that take time to create, so only those in use are included. */
static void write_preamble(const struct c_file *file, struct text *out)
{
	const struct manifest *manifest = file->translator->manifest;
	bool has_user_site = false;

	EACH (site, manifest->sites)
		has_user_site |= is_breakpoint(site);
	text_printf(out, "#define NTAP_%s\n",
		    same(manifest->arch, "arm64") ? "ARM64"
		    : same(manifest->arch, "arm") ? "ARM"
						  : "X86_64");
	text_printf(out, "#define NTAP_HAS_TRY %d\n", file->has_try);
	text_printf(out, "#define NTAP_LAYOUTS %zu\n", manifest->layouts.count);
	text_printf(out, "#define NTAP_HANDLERS %zu\n", manifest->handlers.count);
	text_printf(out, "#define NTAP_GLOBAL_WORDS %zu\n", file->global_words);
	text_printf(out, "#define NTAP_VALUE_WORDS %zu\n", file->value_words);
	text_printf(out, "#define NTAP_CALL_WORDS %zu\n", file->call_words);
	text_printf(out, "#define NTAP_SCRATCH_WORDS %zu\n", file->scratch_words);
	text_printf(out, "#define NTAP_EVENT_BYTES %d\n\n",
		    file->prints	   ? PRINT_RING_BYTES
		    : file->tells_episodes ? EPISODE_RING_BYTES
					   : EXIT_RING_BYTES);

	/* Only after all of -O2 does an older verifier find few enough paths through some loops. */
	if (manifest->pipelines.count && !file->has_own_loop)
		text_printf(out, "#define NTAP_IS_PLAIN\n");
	if (looks_for_causes(manifest))
		text_printf(out, "#define NTAP_HAS_CAUSES true\n");
	text_printf(out, "#include \"manifest.h\"\n");
	include_if(out, manifest->sites.count, "values");
	include_if(out, has_user_site, "family");
	include_if(out, file->scratch_words, "scratch");
	include_if(out, file->can_exit, "events");
	EACH (header, file->headers)
		include_if(out, true, header);
	include_if(out, manifest->pipelines.count, "profiles");
}

const char *generate_c(struct translator *translator)
{
	struct c_file file = { translator, .call_words = c_call_words(translator) };
	struct text *const parts[] = { &file.data, &file.functions, &file.handlers };
	struct text out = { 0 };

	c_declare_globals(&file);
	EACH (pipeline, translator->program->pipelines)
		c_pipeline(&file, pipeline);
	EACH (site, translator->manifest->sites)
		write_site(&file, site, (int64_t)site_index);
	if (file.names_faults)
		c_name_faults(&file);
	write_preamble(&file, &out);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		text_printf(&out, "%s%s", i ? "" : "\n", text_string(parts[i]));
		text_free(parts[i]);
	}
	return text_finish(&out, translator->arena);
}
