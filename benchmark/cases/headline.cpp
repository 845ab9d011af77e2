// The cases that the demo shows, apart from the rest so that it builds quickly.
#include "cases/reduce.hpp"
#include "cases/scan.hpp"
#include "cases/select.hpp"
#include "cases/sort.hpp"

namespace comparison {
namespace {

const add_cases cases{
    {"reduce/sum/i32", headline(reduce_target), reduce_case<int, wp::plus>},
    {"inclusive_scan/sum/i32", headline(scan_target), inclusive_scan_case<int, wp::plus>},
    {"select_if/i32/keep_50%", headline(select_target), select_if_case<int>},
    {"radix_sort/u32", headline(radix_target), radix_keys_case<unsigned>},
};

}  // namespace
}  // namespace comparison
