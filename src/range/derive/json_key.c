/*
 * json_key.c
 *		The containment that an equality on a key of a jsonb column implies.
 *
 *		meta -> 'a' -> 'b' = '[1]'		meta @> '{"a": {"b": [1]}}'
 *		meta ->> 'a' = '7'				meta @> '{"a": "7"}' OR meta @> '{"a": 7}'
 *
 * A GIN index serves only the right side.  That also holds for [1, 2] and for
 * 7.0, so the test stays.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/json.h"

#include "common/compat.h"
#include "common/expr_build.h"
#include "common/function_traits.h"
#include "range/condition.h"
#include "range/derive/index_use.h"
#include "range/derive/json_key.h"

/* jsonb @> jsonb, for which the catalog headers have no symbol. */
#define CONTAINS_OPERATOR 3246

#define MAX_KEYS 16
#define MAX_VALUES 32

/* Of a key or a value, in bytes.  Building with them then cannot fail. */
#define MAX_LENGTH 1000

#define DIGITS "0123456789"

/* A column, and the keys that lead into it, from the value outwards. */
typedef struct KeyPath
{
	Expr *column;
	List *keys; /* C strings */
} KeyPath;

static const Const *
short_constant(const Node *node)
{
	const Const *constant = (const Const *) node;

	return IsA(node, Const) && !constant->constisnull && constant->constlen == -1 &&
				   toast_raw_datum_size(constant->constvalue) <= MAX_LENGTH
			   ? constant
			   : NULL;
}

/* A step of a path that reads as a number can select from an array. */
static bool
add_steps(KeyPath *path, ArrayType *array)
{
	Datum *steps;
	bool *nulls;
	int count;

	deconstruct_array(array, TEXTOID, -1, false, TYPALIGN_INT, &steps, &nulls, &count);
	for (int i = count - 1; i >= 0; i--)
	{
		char *key = nulls[i] ? "" : TextDatumGetCString(steps[i]);
		char *end;

		(void) strtol(key, &end, 10);
		if (*end == '\0')
			return false;
		path->keys = lappend(path->keys, key);
	}
	return count > 0;
}

static bool
read_path(Expr *expr, KeyPath *path)
{
	while (IsA(expr, OpExpr) && list_length(path->keys) < MAX_KEYS)
	{
		OpExpr *op = (OpExpr *) expr;
		const Const *step = short_constant(llast(op->args));

		set_opfuncid(op);
		if (step == NULL)
			return false;
		if (op->opfuncid == F_JSONB_OBJECT_FIELD || op->opfuncid == F_JSONB_OBJECT_FIELD_TEXT)
			path->keys = lappend(path->keys, TextDatumGetCString(step->constvalue));
		else if ((op->opfuncid != F_JSONB_EXTRACT_PATH &&
				  op->opfuncid != F_JSONB_EXTRACT_PATH_TEXT) ||
				 !add_steps(path, DatumGetArrayTypeP(step->constvalue)))
			return false;
		expr = linitial(op->args);
	}
	path->column = expr;
	return path->keys != NIL && list_length(path->keys) <= MAX_KEYS &&
		   IsA(under_relabel((Node *) expr), Var);
}

/* The test that the column has this JSON text at the path. */
static Expr *
containment(const KeyPath *path, const char *json)
{
	Expr *test;
	ListCell *lc;

	foreach(lc, path->keys)
	{
		StringInfoData object;

		initStringInfo(&object);
		appendStringInfoChar(&object, '{');
		escape_json(&object, lfirst(lc));
		appendStringInfo(&object, ": %s}", json);
		json = object.data;
	}
	test = make_opclause(CONTAINS_OPERATOR, BOOLOID, false, path->column,
						 (Expr *) makeConst(JSONBOID, -1, InvalidOid, -1,
											DirectFunctionCall1(jsonb_in, CStringGetDatum(json)),
											false, false),
						 InvalidOid, InvalidOid);
	set_opfuncid((OpExpr *) test);
	return test;
}

/* jsonb prints no exponent, and no zero before another digit. */
static bool
is_printed_number(const char *string)
{
	const char *number = string + (*string == '-');
	const char *rest = number + strspn(number, DIGITS);

	if (rest == number || (*number == '0' && rest > number + 1))
		return false;
	if (*rest == '.' && strspn(rest + 1, DIGITS) > 0)
		rest += 1 + strspn(rest + 1, DIGITS);
	return *rest == '\0';
}

/* ->> gives a string without its quotes, and any other value as it is printed. */
static Expr *
containment_of_text(const KeyPath *path, const char *string)
{
	StringInfoData quoted;
	List *arms;

	if (*string == '{' || *string == '[')
		return NULL;
	initStringInfo(&quoted);
	escape_json(&quoted, string);
	arms = list_make1(containment(path, quoted.data));
	if (is_printed_number(string) || strcmp(string, "true") == 0 || strcmp(string, "false") == 0)
		arms = lappend(arms, containment(path, string));
	return condition_or(arms);
}

static Expr *
containment_of_equality(PlannerInfo *root, Index relid, OpExpr *op)
{
	KeyPath path = {0};
	const Const *value;
	const Var *column;
	int side;

	set_opfuncid(op);
	if (op->opfuncid != F_JSONB_EQ && op->opfuncid != F_TEXTEQ)
		return NULL;
	side = IsA(linitial(op->args), Const) ? 1 : 0;
	value = short_constant(list_nth(op->args, 1 - side));
	if (value == NULL || !read_path(list_nth(op->args, side), &path))
		return NULL;
	column = (const Var *) under_relabel((Node *) path.column);
	if ((Index) column->varno != relid || !index_could_use(root, column, INDEX_INVERTED))
		return NULL;

	if (op->opfuncid == F_JSONB_EQ)
		return containment(&path,
						   DatumGetCString(DirectFunctionCall1(jsonb_out, value->constvalue)));
	return collation_is_bytewise(op->inputcollid)
			   ? containment_of_text(&path, TextDatumGetCString(value->constvalue))
			   : NULL;
}

Expr *
json_key_containment(PlannerInfo *root, Index relid, Expr *clause)
{
	List *arms = NIL;
	ListCell *lc;

	if (IsA(clause, ScalarArrayOpExpr) &&
		IsA(linitial(((ScalarArrayOpExpr *) clause)->args), OpExpr))
		clause = condition_split_list(clause, MAX_VALUES);
	if (clause == NULL)
		return NULL;

	foreach(lc, is_orclause(clause) ? ((BoolExpr *) clause)->args : list_make1(clause))
	{
		Expr *arm =
			IsA(lfirst(lc), OpExpr) ? containment_of_equality(root, relid, lfirst(lc)) : NULL;

		if (arm == NULL)
			return NULL;
		arms = lappend(arms, arm);
	}
	return condition_or(arms);
}
