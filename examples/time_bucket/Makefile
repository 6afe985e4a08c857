# Install caseopt first: this builds against its header.
EXTENSION = time_bucket
MODULES = time_bucket
DATA = time_bucket--1.0.sql
REGRESS = time_bucket

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)
