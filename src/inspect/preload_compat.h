/*
 * preload_compat.h
 *		The differences between PostgreSQL versions in reading a parameter's state.
 */
#ifndef CASEOPT_INSPECT_PRELOAD_COMPAT_H
#define CASEOPT_INSPECT_PRELOAD_COMPAT_H

#include "utils/guc_tables.h"

/* The record of a built-in parameter, with no privilege check. */
static inline struct config_generic *
parameter_record(const char *name)
{
#if PG_VERSION_NUM >= 160000
	return find_option(name, false, false, ERROR);
#else
	struct config_generic **record = get_guc_variables();

	while (strcmp((*record)->name, name) != 0)
		record++;
	return *record;
#endif
}

#endif /* CASEOPT_INSPECT_PRELOAD_COMPAT_H */
