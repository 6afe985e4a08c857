# An extension that knows nothing of caseopt, for test_typmod_extensions.py.
MODULES = typmod_probe
EXTENSION = typmod_probe
DATA = typmod_probe--1.0.sql

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)
