/*
 * compat.h
 *		Every difference between the supported PostgreSQL versions.
 */
#ifndef CASEOPT_COMPAT_H
#define CASEOPT_COMPAT_H

#if PG_VERSION_NUM < 140000 || PG_VERSION_NUM >= 190000
#error "caseopt supports PostgreSQL 14 to 18; point PG_CONFIG at one of those"
#endif

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

#if PG_VERSION_NUM < 150000
#define MarkGUCPrefixReserved(prefix) EmitWarningsOnPlaceholders(prefix)
#endif

/* Before 17, parallel mode forbids even a subtransaction that writes nothing. */
#define SUBTRANSACTIONS_IN_PARALLEL_MODE (PG_VERSION_NUM >= 170000)

#endif /* CASEOPT_COMPAT_H */
