libruntime_a_SOURCES += \
	runtime/views/html/accounts.c \
	runtime/views/html/alarms.c \
	runtime/views/html/changes.c \
	runtime/views/html/comparison_page.c \
	runtime/views/html/curve.c runtime/views/html/curve.h \
	runtime/views/html/findings.c \
	runtime/views/html/heat_map.c \
	runtime/views/html/html.h \
	runtime/views/html/markup.c runtime/views/html/markup.h \
	runtime/views/html/neighbours.c \
	runtime/views/html/origin.c \
	runtime/views/html/report_page.c \
	runtime/views/html/route.c runtime/views/html/route.h \
	runtime/views/html/sections.h \
	runtime/views/html/slow.c \
	runtime/views/html/stages.c \
	runtime/views/html/style.c runtime/views/html/style.h \
	runtime/views/html/verdict.c
