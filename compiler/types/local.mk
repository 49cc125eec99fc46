libcompiler_a_SOURCES += \
	compiler/types/ctype.c compiler/types/ctype.h \
	compiler/types/kernel_code.c \
	compiler/types/kernel_code.h \
	compiler/types/kernel_ctype.c compiler/types/kernel_ctype.h \
	compiler/types/kernel_hooks.c \
	compiler/types/kernel_sources.c compiler/types/kernel_sources.h \
	compiler/types/kernel_view.c compiler/types/kernel_view.h \
	compiler/types/release.c compiler/types/release.h \
	compiler/types/user_convention.c \
	compiler/types/user_debug.h \
	compiler/types/user_declared.c compiler/types/user_declared.h \
	compiler/types/user_die.c \
	compiler/types/user_expression.c \
	compiler/types/user_file.c compiler/types/user_file.h \
	compiler/types/user_global.c \
	compiler/types/user_hazard.c \
	compiler/types/user_index.c \
	compiler/types/user_location.c \
	compiler/types/user_machine.c \
	compiler/types/user_mark.c \
	compiler/types/user_match.c \
	compiler/types/user_object.c \
	compiler/types/user_operand.c \
	compiler/types/user_pattern.c compiler/types/user_pattern.h \
	compiler/types/user_prologue.c \
	compiler/types/user_rows.c \
	compiler/types/user_scope.c \
	compiler/types/user_separate.c \
	compiler/types/user_site.c \
	compiler/types/user_statement.c \
	compiler/types/user_survey.c compiler/types/user_survey.h \
	compiler/types/user_term.c compiler/types/user_term.h \
	compiler/types/user_type.c \
	compiler/types/user_variable.c
