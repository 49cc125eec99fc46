noinst_LIBRARIES += libcompiler.a
libcompiler_a_SOURCES =

include compiler/base/local.mk
include compiler/cli/local.mk
include compiler/compile/local.mk
include compiler/driver/local.mk
include compiler/elaborate/local.mk
include compiler/guide/local.mk
include compiler/parse/local.mk
include compiler/regex/local.mk
include compiler/remote/local.mk
include compiler/translate/local.mk
include compiler/types/local.mk

compiler_libs = libcompiler.a $(runtime_libs) $(COMPILER_LIBS) -ldl

bin_PROGRAMS += ntap
ntap_SOURCES = compiler/cli/ntap.c
ntap_LDADD = $(compiler_libs)

generated_parser = \
	compiler/parse/grammar.c compiler/parse/grammar.h \
	compiler/parse/scanner.c compiler/parse/scanner.h
nodist_libcompiler_a_SOURCES = $(generated_parser)
BUILT_SOURCES += $(generated_parser) built_with.h
CLEANFILES += $(generated_parser) built_with.h
EXTRA_DIST += compiler/parse/grammar.y compiler/parse/scanner.l

compiler/parse/grammar.h: compiler/parse/grammar.c
compiler/parse/grammar.c: compiler/parse/grammar.y
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(BISON) -Wall -d -o $@ $<

compiler/parse/scanner.h: compiler/parse/scanner.c
compiler/parse/scanner.c: compiler/parse/scanner.l
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(FLEX) --header-file=$(@:.c=.h) -o $@ $<

compiler/compile/headers.$(OBJEXT): $(bpf_headers)

# Installed folders are named from bindir, so that the tree can be moved.
built_with.h: Makefile
	$(AM_V_GEN)from_bin() { realpath -ms --relative-to='$(bindir)' "$$1"; }; \
	printf '#define %s "%s"\n' \
		DATA_FROM_BIN "$$(from_bin '$(pkgdatadir)')" \
		PLUGIN_FROM_BIN "$$(from_bin '$(plugindir)')" \
		TOP_SOURCE_DIRECTORY '$(top_srcdir)' >$@; \
	echo '#define EACH_BPF_HEADER(X)' $$(basename -s .h $(bpf_headers) | sed 's/.*/X(&)/') >>$@

# clang and LLVM are behind a shared object, so that only pass 4 pays for loading them.
LLVM_RPATH = -Wl,-rpath,$(LLVM_LIBDIR)
plugindir = $(pkglibdir)
plugin_PROGRAMS = ntap-clang.so
ntap_clang_so_SOURCES = compiler/compile/clang_plugin.cc compiler/compile/clang_plugin.h \
	compiler/compile/optimiser.cc compiler/compile/optimiser.h
ntap_clang_so_CXXFLAGS = -std=c++17 -fPIC -fno-exceptions -fno-rtti -fvisibility=hidden \
	-fvisibility-inlines-hidden -DNDEBUG -isystem $(LLVM_INCLUDEDIR) $(WARNINGS)
ntap_clang_so_LDFLAGS = -shared -Wl,-z,defs -L$(LLVM_LIBDIR) $(LLVM_RPATH)
ntap_clang_so_LDADD = -lclang-cpp $(LLVM_LIBS)
