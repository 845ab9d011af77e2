waveprim_add_test(context SOURCES context_test.cpp MODES_FILTER -*.AGridOfSeveralRows*)
