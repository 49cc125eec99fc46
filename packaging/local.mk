man_MANS = ntap.1 ntaprun.1

%.1: packaging/%.1.in packaging/manual.awk %$(EXEEXT)
	$(AM_V_GEN)$(AWK) -v program=./$* -f $(srcdir)/packaging/manual.awk $< >$@.part && mv $@.part $@

dist_doc_DATA = README.md CHANGELOG.md

completiondir = $(datadir)/bash-completion/completions
vimdir = $(datadir)/vim/vimfiles
vimdetectdir = $(vimdir)/ftdetect
dist_vimdetect_DATA = packaging/vim/ftdetect/ntap.vim
vimplugindir = $(vimdir)/ftplugin
dist_vimplugin_DATA = packaging/vim/ftplugin/ntap.vim
vimsyntaxdir = $(vimdir)/syntax
dist_vimsyntax_DATA = packaging/vim/syntax/ntap.vim
vscodedir = $(pkgdatadir)/vscode
dist_vscode_DATA = \
	packaging/vscode/language-configuration.json \
	packaging/vscode/ntap.tmLanguage.json \
	packaging/vscode/package.json

monitoringdir = $(pkgdatadir)/monitoring
dist_monitoring_DATA = monitoring/Containerfile monitoring/alerts.yml monitoring/daemonset.yml \
	monitoring/grafana-dashboard.json
unitdir = $(prefix)/lib/systemd/system
unit_DATA = ntap.service

ntap.service: monitoring/ntap.service Makefile
	$(AM_V_GEN)sed 's|/usr/local/bin/|$(bindir)/|' $< >$@

CLEANFILES += ntap.service $(man_MANS)
EXTRA_DIST += monitoring/ntap.service packaging/completion.sh \
	packaging/manual.awk packaging/ntap.1.in packaging/ntaprun.1.in \
	debian/changelog debian/control debian/copyright debian/ntap.install debian/ntaprun.install \
	debian/rules debian/source/format

# Folders in which to look for ARCH/ntaprun, as './dev runner ARCH' leaves it. The last one counts.
RUNNERS = runners

install-exec-local:
	for folder in $(RUNNERS); do for arch in x86_64 arm64 arm; do \
		test -f $$folder/$$arch/ntaprun || continue; \
		$(MKDIR_P) '$(DESTDIR)$(pkglibdir)'/runners/$$arch && \
		$(INSTALL) $$folder/$$arch/ntaprun '$(DESTDIR)$(pkglibdir)'/runners/$$arch || exit; \
	done; done

# Bash loads a completion by its command's name.
install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(docdir)/docs' '$(DESTDIR)$(completiondir)'
	$(INSTALL_DATA) $(srcdir)/docs/*.* '$(DESTDIR)$(docdir)/docs'
	$(INSTALL_DATA) $(srcdir)/packaging/completion.sh '$(DESTDIR)$(completiondir)/ntap'
	$(INSTALL_DATA) $(srcdir)/packaging/completion.sh '$(DESTDIR)$(completiondir)/ntaprun'

uninstall-local:
	rm -f '$(DESTDIR)$(completiondir)'/ntap '$(DESTDIR)$(completiondir)'/ntaprun \
		'$(DESTDIR)$(pkglibdir)'/runners/*/ntaprun
	for page in $(srcdir)/docs/*.*; do rm -f '$(DESTDIR)$(docdir)'/docs/"$${page##*/}"; done

# A folder stays if the user has put something in it.
uninstall-hook:
	for folder in '$(DESTDIR)$(pkgdatadir)' '$(DESTDIR)$(pkglibdir)' '$(DESTDIR)$(docdir)'; do \
		test ! -d "$$folder" || find "$$folder" -type d -empty -delete; \
	done
