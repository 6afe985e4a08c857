/*
 * numeric_solve.h
 *		Preimages of functions of numeric, which has no next value to search for.
 */
#ifndef CASEOPT_NUMERIC_SOLVE_H
#define CASEOPT_NUMERIC_SOLVE_H

#include "preimage/order.h"

typedef enum Rounding
{
	ROUND_DOWN,
	ROUND_UP,
	ROUND_TOWARD_ZERO,
	ROUND_HALF_AWAY
} Rounding;

/*
 * A monotonic function that keeps NaN, and sends infinities to infinities.
 * solve() moves a finite cut from the outputs to the inputs, and returns true
 * if that is exact.  Otherwise the new cut must answer to an output that lies
 * no less far in the direction "outward", which is -1 or 1.
 */
typedef struct DecimalFunction
{
	bool (*solve)(PreimageCut *cut, int outward, const void *arg);
	const void *arg;
	bool falls;
} DecimalFunction;

/* The output type is numeric, an integer or a float; solve() sees a numeric in any case. */
extern PreimageAnswer decimal_preimage(PreimageRequest *request, DecimalFunction function);

extern PreimageAnswer decimal_rounding_preimage(PreimageRequest *request, Rounding rounding,
												int scale);

/* Moves a finite cut from the rounded values to those that are rounded. */
extern PreimageCut decimal_before_rounding(PreimageCut cut, Rounding rounding, int scale);

/* Is the value zero, or finite and so far from numeric's limits that no step here overflows? */
extern bool decimal_is_moderate(Datum value);

/* Moves a moderate value by much more than the rounding error of a numeric division. */
extern Datum decimal_nudge(Datum value, int direction);

/*
 * Does the cut leave its value out, and is that short enough to be a quotient?
 * Rounding never carries a result across such a value, so it needs no nudge.
 */
extern bool decimal_is_open_end(PreimageCut cut, int outward);

extern Datum decimal_from_integer(int64 value);
extern int decimal_sign(Datum value);

#define decimal_add(a, b) DirectFunctionCall2(numeric_add, a, b)
#define decimal_subtract(a, b) DirectFunctionCall2(numeric_sub, a, b)
#define decimal_multiply(a, b) DirectFunctionCall2(numeric_mul, a, b)
#define decimal_divide(a, b) \
	DirectFunctionCall1(numeric_trim_scale, DirectFunctionCall2(numeric_div, a, b))
#define decimal_min_scale(a) DatumGetInt32(DirectFunctionCall1(numeric_min_scale, a))
#define decimal_compare(a, b) DatumGetInt32(DirectFunctionCall2(numeric_cmp, a, b))

#endif /* CASEOPT_NUMERIC_SOLVE_H */
