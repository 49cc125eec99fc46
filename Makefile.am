AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir) -I$(top_builddir) $(RUNTIME_CFLAGS) $(COMPILER_CFLAGS)
AM_CFLAGS = -std=gnu11 $(WARNINGS)
ARFLAGS = cr

bin_PROGRAMS =
noinst_LIBRARIES =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = dev docs .ci .clang-format .clang-tidy

include runtime/local.mk
include runtime/runner.mk
include compiler/local.mk
include packaging/local.mk
include testsuite/local.mk
include tapsets/local.mk

scriptdir = $(pkgdatadir)/scripts
dist_script_DATA = \
	scripts/block_stages.ntp \
	scripts/io_stages.ntp \
	scripts/io_bandwidth.ntp \
	scripts/io_sizes.ntp \
	scripts/latency_kernel.ntp \
	scripts/latency_library.ntp \
	scripts/latency_module.ntp \
	scripts/latency_program.ntp \
	scripts/nvme_rdma_stages.ntp \
	scripts/nvme_stages.ntp \
	scripts/nvme_tcp_stages.ntp \
	scripts/spdk_rdma_stages.ntp \
	scripts/spdk_tcp_stages.ntp \
	scripts/vm_stages.ntp

spdkdir = $(pkgdatadir)/spdk
dist_spdk_DATA = spdk/ntap.h spdk/v26.05.patch spdk/v26.05.sha256
dist_spdk_SCRIPTS = spdk/apply

# In a build tree ntap finds these beside itself.
all-local:
	@for folder in tapsets scripts; do test -e $$folder || $(LN_S) $(srcdir)/$$folder .; done

clean-local: clean-runners
	for folder in tapsets scripts; do test ! -L $$folder || rm $$folder; done
