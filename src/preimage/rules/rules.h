/*
 * rules.h
 *		The families of built-in rules.
 */
#ifndef CASEOPT_RULES_H
#define CASEOPT_RULES_H

#include "utils/fmgroids.h"

#include "preimage/preimage.h"
#include "preimage/rule.h"

/* A row of a table of rules.  The flags may be followed by ".call_flags = function". */
/* clang-format off */
#define RULE(oid, rule, position, ...) \
	{.function = (oid), .support = (rule), .argument = (position), .flags = __VA_ARGS__}
/* clang-format on */

/* Each ends with an entry of zeros. */
extern const PreimageRule age_rules[];
extern const PreimageRule arithmetic_rules[];
extern const PreimageRule date_trunc_rules[];
extern const PreimageRule duration_rules[];
extern const PreimageRule extract_rules[];
extern const PreimageRule letter_case_rules[];
extern const PreimageRule number_cast_rules[];
extern const PreimageRule prefix_rules[];
extern const PreimageRule rounding_rules[];
extern const PreimageRule text_cast_rules[];
extern const PreimageRule time_arithmetic_rules[];
extern const PreimageRule time_cast_rules[];
extern const PreimageRule to_char_rules[];
extern const PreimageRule width_bucket_rules[];

/* All of those, in the order of their functions' OIDs.  They last as long as the process. */
extern const PreimageRule *builtin_rules(int *count);

/* NULL if the function has none. */
extern const PreimageRule *builtin_rule(Oid function);

/* For to_char(...)::integer, which counts as one call with the arguments of to_char. */
extern bool date_key_rule(const FuncExpr *call, PreimageRule *rule);

extern bool family_has(const PreimageRule *family, Oid function);

/* '+', '-' or '*' for a function that has a rule as that operator, and else 0. */
extern char arithmetic_symbol(Oid function);

/* The first whole number beyond a cut among float8 or numeric outputs, held within 10^8 of zero. */
extern int64 first_integer_beyond(PreimageRequest *request, PreimageCut cut);

/* Is the interval a single output?  Not for a discrete type, which has no cut after a value. */
static inline bool
is_one_output(PreimageRequest *request, PreimageInterval outputs)
{
	return outputs.from.side == PREIMAGE_BEFORE && outputs.to.side == PREIMAGE_AFTER &&
		   request->compare_outputs(request, outputs.from.value, outputs.to.value) == 0;
}

/* Is every output wanted, as for IS NOT NULL? */
static inline bool
wants_everything(const PreimageRequest *request)
{
	return request->noutputs == 1 && request->outputs[0].from.side == PREIMAGE_FIRST &&
		   request->outputs[0].to.side == PREIMAGE_LAST;
}

static inline void
claim_order(PreimageRequest *request, bool falls, bool strictly)
{
	if (strictly)
		request->order = falls ? PREIMAGE_DECREASES : PREIMAGE_INCREASES;
	else
		request->order = falls ? PREIMAGE_NEVER_INCREASES : PREIMAGE_NEVER_DECREASES;
}

static inline int
subtraction_flags(List *args, int argument)
{
	return argument == 0 ? RULE_RISES : RULE_FALLS;
}

#endif /* CASEOPT_RULES_H */
