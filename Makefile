EXTENSION = caseopt
MODULE_big = caseopt
DATA = caseopt--1.0.sql
PGFILEDESC = "caseopt - preimage ranges, batch CASE evaluation and CASE typmods"

SOURCES = $(sort $(wildcard src/*.c src/*/*.c src/*/*/*.c))
OBJS = $(SOURCES:.c=.o)
PG_CPPFLAGS = -I$(srcdir)/src
PG_CFLAGS = -MMD -MP
EXTRA_CLEAN = $(OBJS:.o=.d)

# setup creates the extension; the other tests do not depend on each other.
REGRESS = setup $(filter-out setup,$(sort $(basename $(notdir $(wildcard sql/*.sql)))))
REGRESS_OPTS = --encoding=UTF8

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

-include $(OBJS:.o=.d)
