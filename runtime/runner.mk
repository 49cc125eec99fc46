# ntaprun, with the stage scripts built in; and static copies of it for each architecture.

# The first is the one that record, top and probe take when none is named.
prebuilt_scripts = nvme_stages nvme_tcp_stages nvme_rdma_stages \
	$(if $(filter arm,$1),,spdk_tcp_stages spdk_rdma_stages block_stages io_stages)
prebuilt_for = $(foreach script,$(call prebuilt_scripts,$1),\
	prebuilt/$1/$(script).nto.xz prebuilt/$1/$(script).all_fields.nto.xz)

# A bundle's folder names its architecture. The cache spares clang when only ntap has changed.
prebuild = $(AM_V_GEN)$(MKDIR_P) $(@D) && \
	XDG_CACHE_HOME='$(abs_builddir)/prebuilt' NTAP_TAPSET= ./ntap -p4 -a $(notdir $(@D)) $1 \
		-m $(@:.xz=) $(basename $(basename $(basename $(@F)))).ntp >/dev/null && xz -6f -T1 --check=crc32 $(@:.xz=)
prebuilt_inputs = ntap$(EXEEXT) ntap-clang.so$(EXEEXT) $(tapsets) $(dist_script_DATA)

prebuilt/%.all_fields.nto.xz: $(prebuilt_inputs) | all-local
	$(call prebuild,--keep-fields)

prebuilt/%.nto.xz: $(prebuilt_inputs) | all-local
	$(call prebuild,)

prebuilt_flags = -DPREBUILT_FOLDER='"prebuilt/$1"' \
	-D'EACH_PREBUILT(X)=$(foreach script,$(call prebuilt_scripts,$1),X($(script)))'

bin_PROGRAMS += ntaprun
ntaprun_SOURCES = runtime/cli/ntaprun.c runtime/cli/prebuilt.c runtime/cli/prebuilt.h
ntaprun_CPPFLAGS = $(AM_CPPFLAGS) $(call prebuilt_flags,$(NATIVE_ARCH))
ntaprun_LDADD = $(runtime_libs)

runtime/cli/ntaprun-prebuilt.$(OBJEXT): $(call prebuilt_for,$(NATIVE_ARCH))

# make runner RUNNER_ARCH=arm64 RUNNER_CC=aarch64-linux-gnu-gcc RUNNER_PKG_CONFIG=...
RUNNER_ARCH = $(NATIVE_ARCH)
RUNNER_CC = $(CC)
RUNNER_PKG_CONFIG = $(PKG_CONFIG)
RUNNER_CFLAGS = -O2
EXTRA_DIST += runtime/fetch_packages

runner_folder = runners/$(RUNNER_ARCH)
runner_objects = $(patsubst %.c,$(runner_folder)/%.o,\
	$(filter %.c,$(ntaprun_SOURCES) $(libruntime_a_SOURCES)))
runner_cppflags = $(DEFS) -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I$(top_srcdir) -I. \
	$(call prebuilt_flags,$(RUNNER_ARCH)) \
	$$($(RUNNER_PKG_CONFIG) --cflags $(RUNTIME_PACKAGES))

$(runner_folder)/%.o: %.c
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(RUNNER_CC) $(runner_cppflags) $(AM_CFLAGS) $(RUNNER_CFLAGS) \
		-ffunction-sections -MMD -MP -c -o $@ $<

$(runner_folder)/runtime/cli/prebuilt.o: $(call prebuilt_for,$(RUNNER_ARCH))

$(runner_folder)/ntaprun: $(runner_objects)
	$(AM_V_CCLD)$(RUNNER_CC) -static -s -Wl,--gc-sections -o $@ $^ \
		$$($(RUNNER_PKG_CONFIG) --static --libs $(RUNTIME_PACKAGES)) -lm -lpthread

-include $(runner_objects:.o=.d)

runner: $(BUILT_SOURCES)
	$(MAKE) $(AM_MAKEFLAGS) $(runner_folder)/ntaprun

clean-runners:
	rm -rf prebuilt runners

.PHONY: runner clean-runners
