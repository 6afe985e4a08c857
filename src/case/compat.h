/*
 * compat.h
 *		The differences between PostgreSQL versions that the CASE nodes meet.
 */
#ifndef CASEOPT_CASE_COMPAT_H
#define CASEOPT_CASE_COMPAT_H

#include "commands/explain.h"

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"
#endif

/* The counter behind seq_tup_read.  The relation's pgstat_info must be set. */
#if PG_VERSION_NUM >= 160000
#define tuples_returned_of(rel) ((rel)->pgstat_info->counts.tuples_returned)
#else
#define tuples_returned_of(rel) ((rel)->pgstat_info->t_counts.t_tuples_returned)
#endif

#endif /* CASEOPT_CASE_COMPAT_H */
