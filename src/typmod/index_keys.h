/*
 * index_keys.h
 *		Whether an index or a partition key relies on the exact form of an expression.
 */
#ifndef CASEOPT_TYPMOD_INDEX_KEYS_H
#define CASEOPT_TYPMOD_INDEX_KEYS_H

#include "typmod/origin.h"

/* Whether the expression is part of a key or of a statistics object, which a cast would hide. */
extern bool is_in_key(const Origin *origin, int32 typmod);

/* Whether the call is part of a key. */
extern bool call_is_in_key(FuncExpr *call, Scope *scope);

#endif /* CASEOPT_TYPMOD_INDEX_KEYS_H */
