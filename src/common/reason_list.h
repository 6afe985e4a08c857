/*
 * reason_list.h
 *		Every reason that caseopt gives for a decision.
 *
 * This is included once for each use, with REASON(name, outcome, text) defined
 * for that use.  A %s in the text stands for the verdict's particulars, or
 * else for its function.  The name of a reason that is applied is public: in
 * lower case, it is a feature in caseopt.statements.
 */

/* clang-format off */

/* About a statement as a whole */
REASON(DISABLED, STAYS_STOCK, "caseopt.enabled is off")
REASON(SKIPPED, STAYS_STOCK, "its query id is in caseopt.skip_queries")
REASON(OBSERVED, STAYS_STOCK, "caseopt.observe is on, so nothing is applied to the plan")
REASON(TRIAL_RAISED, STAYS_STOCK, "planning it with caseopt raised an error")
REASON(TRIAL_NOT_RUN, STAYS_STOCK, "it cannot be observed during a parallel operation")
REASON(NOTHING_TO_DO, STAYS_STOCK, "no enabled feature applies to it")

/* Ranges that the planner is given */
REASON(RANGE_REPLACES, HAS_RANGE, "replaced by %s")
REASON(RANGE_RECHECKED, HAS_RANGE, "kept as a recheck of %s")
REASON(RANGE_BESIDE_STATISTICS, HAS_RANGE,
	   "kept as a recheck of %s, since statistics on this expression exist")
REASON(RANGE_BESIDE_INDEX, HAS_RANGE,
	   "kept as a recheck of %s, since an index mentions this expression")
REASON(RANGE_INSIDE_BARRIER, HAS_RANGE, "kept outside the security barrier, with %s inside")
REASON(RANGE_PRUNES, HAS_RANGE, "prunes partitions by %s")
REASON(RANGE_PER_OUTER_ROW, HAS_RANGE, "a nested loop can look up each outer row by %s")

/* A comparison that cannot be taken apart */
REASON(NO_RULE, HAS_NO_RANGE, "no rule for %s")
REASON(NO_RULE_FOR_ARGUMENT, HAS_NO_RANGE, "no rule for argument %s")
REASON(SEVERAL_ARGUMENTS, HAS_NO_RANGE, "more than one argument comes from the table")
REASON(NO_ORDER, HAS_NO_RANGE, "a value on the way to the column has no usable order")
REASON(NOT_A_CALL, HAS_NO_RANGE, "the argument is neither a column nor a function call")
REASON(CAST_FROM_TEXT, HAS_NO_RANGE, "a cast reads the value from text")
REASON(PATTERN_STARTS_FREELY, HAS_NO_RANGE, "the pattern has no fixed start")
REASON(NESTED_TOO_DEEPLY, HAS_NO_RANGE, "the calls are nested too deeply")
REASON(SAME_TABLE, HAS_NO_RANGE, "both sides come from the same table")
REASON(NOT_A_COMPARISON, HAS_NO_RANGE, "the operator is not an ordinary comparison")
REASON(UNLIKE_TYPES, HAS_NO_RANGE, "no rule compares these two types")
REASON(NOT_BYTEWISE, HAS_NO_RANGE, "the collation does not compare byte by byte")
REASON(VOLATILE_ARGUMENT, HAS_NO_RANGE, "argument is volatile")
REASON(VOLATILE_COMPARAND, HAS_NO_RANGE, "comparand is volatile")
REASON(CORRELATED_COMPARAND, HAS_NO_RANGE, "comparand is a correlated subquery")

/* A comparison that has no range */
REASON(UNWRITABLE_RANGE, HAS_NO_RANGE, "the range cannot be written for the column's type")
REASON(BARE_COLUMN, HAS_NO_RANGE, "no function is applied to the column")
REASON(FIELD_REPEATS, HAS_NO_RANGE,
	   "the field repeats, and no other condition limits the column to a few of its periods")
REASON(RULE_DECLINES, HAS_NO_RANGE, "these values give no range for %s")
REASON(NO_RANGE, HAS_NO_RANGE, "it gives no range")
REASON(SETTINGS_CAN_CHANGE, HAS_NO_RANGE,
	   "it depends on settings, which can change while this statement runs")
REASON(NEEDS_CONSTANT, HAS_NO_RANGE, "its rule needs a constant comparand")
REASON(NO_HULL, HAS_NO_RANGE, "it gives no single range for values that are known only at run time")
REASON(NO_BYTEWISE_INDEX, HAS_NO_RANGE,
	   "the column has no index in byte order, or a unique index finds the row")
REASON(FEW_ROWS_BY_INDEX, HAS_NO_RANGE, "another filter leaves only a few rows, through an index")
REASON(OVER_BUDGET, HAS_NO_RANGE, "its range would make planning the statement too slow")
REASON(PERMISSION_DENIED, HAS_NO_RANGE, "permission denied for one of its functions")

/* An OR or a conditional that has none */
REASON(ARM_HAS_NO_RANGE, HAS_NO_RANGE, "an arm of it has no range")
REASON(ARM_LIMITS_NOTHING, HAS_NO_RANGE, "an arm that can pass it puts no limit on a column")
REASON(CORRELATED_ARM, HAS_NO_RANGE, "it contains a subquery that depends on the row")
REASON(ARM_MAY_RAISE, HAS_NO_RANGE, "an arm could raise an error if it were evaluated first")
REASON(UNUSUAL_WHEN, HAS_NO_RANGE, "a WHEN is not a plain comparison with the operand")
REASON(RESULT_RAISES, HAS_NO_RANGE, "the filter raises an error for the result of one arm")

/* A range that has no place in the plan */
REASON(RANGES_SWITCHED_OFF, HAS_NO_RANGE, "caseopt.%s is off")
REASON(EXPRESSION_INDEX, HAS_NO_RANGE, "an index on this expression exists")
REASON(JOINED_TABLE_HAS_NO_INDEX, HAS_NO_RANGE, "the joined table has no index")
REASON(NOT_A_TABLE, HAS_NO_RANGE, "it filters the output of a subquery or function, not a table")
REASON(CLAIMED_TABLE, HAS_NO_RANGE,
	   "another extension plans this table, and the range is not exact")
REASON(UNKNOWN_WRAPPER, HAS_NO_RANGE, "only postgres_fdw is known to compare as PostgreSQL does")
REASON(REMOTE_COLLATION, HAS_NO_RANGE, "the remote server may compare text differently")
REASON(TRANSMISSION_MODES, HAS_NO_RANGE,
	   "postgres_fdw would compute the comparand under other settings")
REASON(NOT_LEAKPROOF, HAS_NO_RANGE,
	   "its range is not leakproof, so it cannot pass the security barrier")
REASON(NO_INDEX_INSIDE_BARRIER, HAS_NO_RANGE, "no index inside the security barrier takes it")
REASON(CURSOR_WOULD_DO_LESS, HAS_NO_RANGE,
	   "with its range, the cursor could not go backward or be updated")

/* Keys of ORDER BY, GROUP BY, DISTINCT, min and max that an index serves */
REASON(INDEX_GIVES_ORDER, HAS_ORDER, "an index returns the rows in this order")
REASON(INDEX_GIVES_END, HAS_ORDER, "its extreme is read from the end of an index")
REASON(INDEX_IS_SKIPPED, HAS_ORDER, "IndexSkip jumps from each value to the next")

/* Those that none does */
REASON(ORDER_SWITCHED_OFF, HAS_NO_ORDER, "caseopt.%s is off")
REASON(KEY_HAS_NO_RULE, HAS_NO_ORDER, "it is not a nest of calls with rules around one column")
REASON(KEY_NEEDS_CONSTANTS, HAS_NO_ORDER, "the other arguments of %s are not constants")
REASON(CLAIMS_NO_ORDER, HAS_NO_ORDER, "%s is not known to keep order, with these arguments and zone")
REASON(NAN_STAYS_LAST, HAS_NO_ORDER, "%s reverses the order of all values but NaN")
REASON(UNUSUAL_ORDER, HAS_NO_ORDER, "it is sorted neither in its type's default order nor by bytes")
REASON(ORDER_CAN_CHANGE, HAS_NO_ORDER,
	   "its order depends on settings, which can change while this statement runs")
REASON(KEY_MAY_RAISE, HAS_NO_ORDER, "it could raise an error for a row that a join rejects")
REASON(NO_INDEX_IN_ORDER, HAS_NO_ORDER,
	   "it follows its column, but no index has that in place, with NULL at the right end")
REASON(OTHER_PLAN_IS_CHEAPER, HAS_NO_ORDER, "an index could serve it, but another plan costs less")

/* Conditionals that are sped up */
REASON(CASE_SCAN, IS_SPED_UP, "CaseScan on %s")
REASON(CASE_AGG, IS_SPED_UP, "CaseAgg on %s")
REASON(CASE_PROBE, IS_SPED_UP, "CaseProbe on %s")
REASON(LOOKUP, IS_SPED_UP, "hash lookup of %s")
REASON(LOOKUPS, IS_SPED_UP, "%s")

/* Conditionals that nothing looks at */
REASON(CASE_SWITCHED_OFF, IS_NOT_SPED_UP, "caseopt.%s is off")
REASON(SINGLE_ROW, IS_NOT_SPED_UP, "the query looks up a single row")

/* Why neither node is used */
REASON(NOT_64_BITS, HAS_NO_NODE, "the server is not a 64-bit build")
REASON(WRITES_OR_LOCKS, HAS_NO_NODE, "the statement changes or locks rows")
REASON(BELOW_EXTENSION, HAS_NO_NODE, "it is below another extension's plan node")
REASON(ELSEWHERE_IN_PLAN, HAS_NO_NODE,
	   "it is not in an aggregation, nor in the select list of a sequential scan")
REASON(SCROLLING, HAS_NO_NODE, "a cursor may fetch these rows backward")
REASON(NOT_HEAP, HAS_NO_NODE, "the table's access method is not heap")
REASON(WHOLE_TUPLE, HAS_NO_NODE, "the scan reads a system column or a whole row")
REASON(SUBQUERY_PER_ROW, HAS_NO_NODE, "a subquery is evaluated for each row")
REASON(VOLATILE_PER_ROW, HAS_NO_NODE, "a volatile function is called for each row")
REASON(FEW_ROWS, HAS_NO_NODE, "fewer rows are expected than caseopt.case_min_rows")
REASON(NODE_WOULD_NOT_PAY, HAS_NO_NODE, "a node is expected to cost more than it saves")
REASON(TOO_MANY_COLUMNS, HAS_NO_NODE, "there are too many columns")
REASON(TOO_MANY_STEPS, HAS_NO_NODE, "the expressions need more than %s steps")
REASON(FEW_KERNELS, HAS_NO_NODE, "most rows would reach a function or operator that has no kernel")

/* Why CaseAgg is not */
REASON(ORDERED_AGGREGATE, HAS_NO_NODE, "the aggregate %s needs its values sorted")
REASON(JSON_AGGREGATE, HAS_NO_NODE, "EXPLAIN needs JSON_ARRAYAGG and JSON_OBJECTAGG in an Aggregate")
REASON(VOLATILE_AGGREGATE, HAS_NO_NODE, "the aggregate %s calls a volatile function")
REASON(SHARED_STATE, HAS_NO_NODE, "the aggregate %s shares the state of a built-in one")
REASON(SUBTOTALS_DIFFER, HAS_NO_NODE,
	   "the aggregation has grouping sets, and subtotals could add up to another result")
REASON(PARTITION_SUBTOTALS, HAS_NO_NODE,
	   "each partition is aggregated apart, and the order of its groups could show")
REASON(GROUP_ORDER_IS_AGGREGATED, HAS_NO_NODE,
	   "the order of the hashed groups could change the value of an aggregate above them")
REASON(UNFETCHED_GROUP, HAS_NO_NODE, "a group that is never fetched could raise an error")
REASON(CONSTANT_KEYS, HAS_NO_NODE, "the filter leaves only one group")
REASON(SORTED, HAS_NO_NODE, "the aggregation is sorted, not hashed")
REASON(SORTED_ORDER_MATTERS, HAS_NO_NODE,
	   "the aggregation is sorted, and its result could depend on that")
REASON(SETTING_BETWEEN_ROWS, HAS_NO_NODE,
	   "the statement may change a setting between two rows of a batch")
REASON(ORDER_OF_ERRORS, HAS_NO_NODE,
	   "both the aggregates and their input could raise errors, whose order a batch would change")

/* Hash joins that a CaseAgg reads */
REASON(BATCH_JOIN, JOINS_BATCHES, "probed by the batch, if its table fits in memory")
REASON(JOIN_SWITCHED_OFF, JOINS_ROWS, "caseopt.enable_batch_join is off")
REASON(JOIN_TYPE, JOINS_ROWS, "it is a right semi join")
REASON(JOIN_OPERATOR, JOINS_ROWS, "the keys are not compared by an ordinary equality")
REASON(JOIN_ORDER_OF_ROWS, JOINS_ROWS, "rows with a NULL key could come in another order")
REASON(JOIN_COMPUTES, JOINS_ROWS, "the join computes a column")
REASON(JOIN_PER_ROW, JOINS_ROWS, "a subquery or a volatile function is evaluated for each row")
REASON(JOIN_SETTINGS, JOINS_ROWS, "the statement may change a setting between two rows of a batch")
REASON(JOIN_ORDER_OF_ERRORS, JOINS_ROWS,
	   "two parts of the plan could raise errors, whose order a batch would change")
REASON(JOIN_TOO_LARGE, JOINS_ROWS, "its keys and conditions need too many steps")
REASON(JOIN_WOULD_NOT_PAY, JOINS_ROWS, "it is expected to cost more than it saves")

/* Why there is no lookup */
REASON(FEW_ARMS, HAS_NO_LOOKUP, "too few consecutive arms compare one value with constants")
REASON(NOT_HASHABLE_EQUALITY, HAS_NO_LOOKUP,
	   "an arm compares by something other than a hashable equality")
REASON(UNFIT_EQUALITY, HAS_NO_LOOKUP, "the equality function is volatile or not strict")
REASON(UNHASHABLE_KEYS, HAS_NO_LOOKUP, "the type of the keys cannot be hashed")
REASON(NO_COLLATION, HAS_NO_LOOKUP, "the comparison has no collation")
REASON(NONDETERMINISTIC_KEYS, HAS_NO_LOOKUP,
	   "the type of the keys cannot be hashed in a nondeterministic collation")
REASON(OPERAND_HAS_SUBQUERY, HAS_NO_LOOKUP, "the compared value holds a subquery")
REASON(VOLATILE_OPERAND, HAS_NO_LOOKUP, "the compared value is volatile")
REASON(LOOKUP_WOULD_NOT_PAY, HAS_NO_LOOKUP, "too few rows are expected")
REASON(BEING_DROPPED, HAS_NO_LOOKUP, "the extension is being dropped")
REASON(LARGE_CONSTANTS, HAS_NO_LOOKUP, "the constants are too large")

/* clang-format on */
