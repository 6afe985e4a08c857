/*
 * kernels.h
 *		The steps that stand in for SQL functions and operators.
 */
#ifndef CASEOPT_CASE_KERNELS_H
#define CASEOPT_CASE_KERNELS_H

#include "case/engine/step.h"
#include "case/kernels/simd.h"
#include "case/lookup/keys.h"

/* A call of a strict function, with its arguments compiled. */
typedef struct Call
{
	Program *program;
	Oid function;
	Oid collation;
	int nargs;
	Step **args;
	int64 detail; /* from the function's row in functions.c */
} Call;

/* Returns NULL if there is no kernel for these arguments or this collation. */
typedef Step *(*KernelBuilder)(const Call *call);

typedef struct FunctionKernel
{
	Oid function;
	KernelBuilder build;
	int64 detail;
	int flags;
} FunctionKernel;

#define TAKES_DECIMALS 0x01 /* its numeric arguments come in FORM_DECIMAL */
#define MAY_RAISE 0x02		/* the function does, for some of the rows that are deferred */

static inline Form
kernel_argument_form(const FunctionKernel *kernel)
{
	return kernel->flags & TAKES_DECIMALS ? FORM_DECIMAL : FORM_DATUM;
}

/* functions.c: the function's kernel, or NULL. */
extern const FunctionKernel *function_kernel(Oid function);

/* logic.c: three-valued logic.  The arguments of AND, OR and NOT are in FORM_MASK. */
typedef enum Outcome
{
	OUTCOME_TRUE = 1 << 0,
	OUTCOME_FALSE = 1 << 1, /* or any value, for an argument that is not in FORM_MASK */
	OUTCOME_NULL = 1 << 2
} Outcome;

extern Step *step_junction(Program *program, BoolExprType type, bool short_circuit, List *args);
extern Step *step_not(Step *arg);
extern Step *step_test(Step *arg, int outcomes);
extern Step *step_distinct(Step *equal, Step *left, Step *right);
extern Step *step_mask_to_datum(Step *arg);

/* integers.c: also for dates, times and whatever else is ordered like its word. */
extern Step *step_compare(Comparison comparison, Step *left, Step *right);
extern Step *step_within(Step *arg, int64 low, int64 high);
extern Step *build_compare(const Call *call);
extern Step *build_same(const Call *call);

/* The detail of these is the bits in the result's type. */
extern Step *build_integer_add(const Call *call);
extern Step *build_integer_subtract(const Call *call);
extern Step *build_integer_multiply(const Call *call);
extern Step *build_integer_divide(const Call *call);
extern Step *build_integer_modulo(const Call *call);
extern Step *build_integer_negate(const Call *call);
extern Step *build_integer_abs(const Call *call);
extern Step *build_integer_narrow(const Call *call);

/* floats.c: a detail holds these, and a Comparison or FloatOperation. */
#define LEFT_FLOAT4 0x100
#define RIGHT_FLOAT4 0x200
#define RESULT_FLOAT4 0x400

typedef enum FloatOperation
{
	FLOAT_ADD,
	FLOAT_SUBTRACT,
	FLOAT_MULTIPLY,
	FLOAT_DIVIDE,
	FLOAT_NEGATE,
	FLOAT_ABS,
	FLOAT_FLOOR,
	FLOAT_CEIL,
	FLOAT_ROUND,
	FLOAT_CAST,
	FLOAT_FROM_INTEGER
} FloatOperation;

extern Step *build_float_compare(const Call *call);
extern Step *build_float_operation(const Call *call);
extern Step *build_float_to_integer(const Call *call);

/* numerics.c */
extern Step *step_decode(Step *arg);
extern Step *step_encode(Step *arg);
extern Step *build_numeric_compare(const Call *call);
extern Step *build_numeric_add(const Call *call); /* the detail is the sign of the second */
extern Step *build_numeric_multiply(const Call *call);
extern Step *build_numeric_divide(const Call *call);
extern Step *build_numeric_negate(const Call *call);
extern Step *build_numeric_from_integer(const Call *call);
extern Step *build_numeric_call(const Call *call);
extern Step *build_numeric_cast(const Call *call);
extern Step *build_numeric_to_integer(const Call *call);

/* strings.c: a detail holds these. */
#define STRING_NEGATED 0x01
#define STRING_PADDED 0x02
#define STRING_ANY_CASE 0x04

extern Step *build_string_equal(const Call *call);
extern Step *build_like(const Call *call);

/* dates.c: a detail is the type of the date or timestamp that is passed. */
extern Step *build_date_add(const Call *call); /* but here it is the sign of the days */
extern Step *build_date_difference(const Call *call);
extern Step *build_date_cast(const Call *call);
extern Step *build_timestamp_difference(const Call *call);
extern Step *build_interval_shift(const Call *call);
extern Step *build_date_trunc(const Call *call);
extern Step *build_date_field(const Call *call);

/* A guess at the values of a field such as the month, or of whole days; otherwise infinity. */
extern double date_function_periods(const FuncExpr *expr);

/*
 * calls.c: calls the function itself, which must not raise for any row that
 * "guard" does not defer.  The guard may be NULL.
 */
extern Step *step_call(const Call *call, Step *guard);
extern Step *build_call(const Call *call);

/* probe.c: the arm that has the operand as a key, or LOOKUP_NO_ARM. */
extern bool probe_supports(const LookupKeys *keys);
extern Step *step_probe(Step *operand, const LookupKeys *keys, Node *origin, int first_arm);
extern Step *step_probe_matched(Step *probe);

#endif /* CASEOPT_CASE_KERNELS_H */
