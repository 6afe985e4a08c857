/*
 * rules.h
 *		The families of built-in rules.
 */
#ifndef CASEOPT_RULES_H
#define CASEOPT_RULES_H

#include "nodes/primnodes.h"
#include "utils/fmgroids.h"

#include "preimage/preimage.h"
#include "preimage/registry.h"

/* A row of a table of rules.  The flags may be followed by ".call_flags = function". */
/* clang-format off */
#define RULE(oid, rule, position, ...) \
	{.function = (oid), .support = (rule), .argument = (position), .flags = __VA_ARGS__}
/* clang-format on */

/* Each ends with an entry of zeros. */
extern const PreimageRule arithmetic_rules[];
extern const PreimageRule date_trunc_rules[];
extern const PreimageRule duration_rules[];
extern const PreimageRule extract_rules[];
extern const PreimageRule number_cast_rules[];
extern const PreimageRule prefix_rules[];
extern const PreimageRule rounding_rules[];
extern const PreimageRule time_arithmetic_rules[];
extern const PreimageRule time_cast_rules[];
extern const PreimageRule to_char_rules[];
extern const PreimageRule width_bucket_rules[];

/* For call_flags: the argument at this position, if it is a constant other than NULL. */
static inline const Const *
constant_argument(const List *args, int position)
{
	const Const *arg = list_nth(args, position);

	return IsA(arg, Const) && !arg->constisnull ? arg : NULL;
}

/* Is every output wanted, as for IS NOT NULL? */
static inline bool
wants_everything(const PreimageRequest *request)
{
	return request->noutputs == 1 && request->outputs[0].from.side == PREIMAGE_FIRST &&
		   request->outputs[0].to.side == PREIMAGE_LAST;
}

static inline int
subtraction_flags(List *args, int argument)
{
	return argument == 0 ? RULE_RISES : RULE_FALLS;
}

#endif /* CASEOPT_RULES_H */
