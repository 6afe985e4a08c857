/*
 * unchecked_typmods.h
 *		Finding typmods that a query declares and nothing enforces.
 */
#ifndef CASEOPT_TYPMOD_UNCHECKED_TYPMODS_H
#define CASEOPT_TYPMOD_UNCHECKED_TYPMODS_H

#include "nodes/parsenodes.h"

/* Whether some value of this type in the query may not fit the typmod that it claims. */
extern bool has_unchecked_typmod(Query *query, Oid type);

#endif /* CASEOPT_TYPMOD_UNCHECKED_TYPMODS_H */
