libcompiler_a_SOURCES += \
	compiler/elaborate/access.c compiler/elaborate/access.h \
	compiler/elaborate/access_user.c \
	compiler/elaborate/aliases.c \
	compiler/elaborate/arguments.c \
	compiler/elaborate/builtin_calls.c \
	compiler/elaborate/builtins.c compiler/elaborate/builtins.h \
	compiler/elaborate/builtins_symbols.c \
	compiler/elaborate/calls.c \
	compiler/elaborate/causes.c \
	compiler/elaborate/check_back_ends.c \
	compiler/elaborate/check_variables.c \
	compiler/elaborate/context.c \
	compiler/elaborate/declared_programs.c \
	compiler/elaborate/defined.c \
	compiler/elaborate/derived_fields.c \
	compiler/elaborate/elaborate.c compiler/elaborate/elaborate.h \
	compiler/elaborate/elaborator.h \
	compiler/elaborate/entry.c \
	compiler/elaborate/episodes.c \
	compiler/elaborate/extensions.c \
	compiler/elaborate/failure.c \
	compiler/elaborate/flight_survey.c \
	compiler/elaborate/found_programs.c \
	compiler/elaborate/functions.c \
	compiler/elaborate/handlers.c \
	compiler/elaborate/helpers.c \
	compiler/elaborate/infer.c \
	compiler/elaborate/inference.h \
	compiler/elaborate/ir.c compiler/elaborate/ir.h \
	compiler/elaborate/kernel_search.c compiler/elaborate/kernel_search.h \
	compiler/elaborate/lower.c compiler/elaborate/lower.h \
	compiler/elaborate/lower_statements.c \
	compiler/elaborate/lower_variables.c \
	compiler/elaborate/names.c \
	compiler/elaborate/operators.c \
	compiler/elaborate/pick.c compiler/elaborate/pick.h \
	compiler/elaborate/pipelines.c \
	compiler/elaborate/point_data.c \
	compiler/elaborate/point_kernel.c \
	compiler/elaborate/point_kernel_code.c \
	compiler/elaborate/point_ring.c \
	compiler/elaborate/point_running.c \
	compiler/elaborate/point_syscall.c \
	compiler/elaborate/point_trigger.c \
	compiler/elaborate/point_user.c compiler/elaborate/point_user.h \
	compiler/elaborate/point_user_files.c \
	compiler/elaborate/point_user_sites.c \
	compiler/elaborate/points.c \
	compiler/elaborate/pretty.c \
	compiler/elaborate/print.c \
	compiler/elaborate/printing.c \
	compiler/elaborate/prune.c \
	compiler/elaborate/routes.h \
	compiler/elaborate/sharing.c \
	compiler/elaborate/statistics.c \
	compiler/elaborate/waits.c \
	compiler/elaborate/walk.c \
	compiler/elaborate/walk.h
