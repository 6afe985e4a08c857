EXTENSION = caseopt
MODULE_big = caseopt
DATA = $(sort $(wildcard caseopt--*.sql))
HEADERS = $(wildcard src/preimage/preimage.h)
PGFILEDESC = "caseopt - preimage ranges, batch CASE evaluation and CASE typmods"

SOURCES = $(sort $(wildcard src/*.c src/*/*.c src/*/*/*.c))
OBJS = $(SOURCES:.c=.o)
PG_CPPFLAGS = -I$(srcdir)/src
# The tree walkers of 14 and 15 have prototypes that C23 reads differently.
PG_CFLAGS = -std=gnu11 -MMD -MP
EXTRA_CLEAN = $(OBJS:.o=.d)

# JIT has nothing to gain from inlining this code, and without bitcode the build needs no clang.
override with_llvm = no

# setup creates the extension; the other tests do not depend on each other.
REGRESS = setup $(filter-out setup,$(sort $(basename $(notdir $(wildcard sql/*.sql)))))
REGRESS_OPTS = --encoding=UTF8

PG_CONFIG ?= pg_config
PGXS := $(wildcard $(shell $(PG_CONFIG) --pgxs 2>/dev/null))
ifdef PGXS
include $(PGXS)
-include $(OBJS:.o=.d)
ifeq ($(PORTNAME), linux)
SHLIB_LINK += -Wl,--version-script=$(srcdir)/src/exports.map
# Hooks run for every query, and these make their calls cheaper.
override CFLAGS += -fno-semantic-interposition -fno-plt
endif
else
# The targets further down install what they need, so they have to work without PGXS.
all install installcheck uninstall clean:
	$(error $(PG_CONFIG) finds no PGXS; install PostgreSQL's server development files, or set PG_CONFIG)
endif

# docs/development.md describes these.
export PG_CONFIG
RUN = python3 -B -m
.PHONY: deps test soak stress sqlsmith server-tests demo bench bench-docs lint dist deb

deps:
	@scripts/deps.sh

test: deps
	@$(RUN) scripts.test '$(value ONLY)'

soak: deps
	@$(RUN) soak $(if $(SEED),--seed $(SEED)) $(if $(QUERIES),--queries $(QUERIES)) \
		$(if $(MINUTES),--minutes $(MINUTES)) $(if $(ONLY),--only $(ONLY)) \
		$(if $(TIMEOUT),--timeout $(TIMEOUT))

stress: deps
	@$(RUN) soak.stress $(if $(SEED),--seed $(SEED)) $(if $(MINUTES),--minutes $(MINUTES))

sqlsmith:
	@scripts/deps.sh sqlsmith
	@$(RUN) soak.smith $(if $(SEED),--seed $(SEED)) $(if $(QUERIES),--queries $(QUERIES))

server-tests: deps
	@$(RUN) soak.server_tests $(if $(SOURCE),'$(SOURCE)')

demo: deps
	@$(RUN) bench.demo

bench: deps
	@$(RUN) bench --only '$(value ONLY)' $(if $(ROWS),--rows $(ROWS)) \
		$(if $(SUITE),--suite '$(SUITE)')

bench-docs: deps
	@$(RUN) bench --write-docs

lint:
	@scripts/lint.sh $(FILES)

dist:
	@$(RUN) scripts.package dist

deb:
	@scripts/deps.sh dpkg-dev
	@$(RUN) scripts.package deb
