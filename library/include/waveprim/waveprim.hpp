// The whole library. Every other header also stands alone.
#pragma once

#include "waveprim/block/exchange.hpp"
#include "waveprim/block/load.hpp"
#include "waveprim/block/reduce.hpp"
#include "waveprim/block/scan.hpp"
#include "waveprim/block/shuffle.hpp"
#include "waveprim/block/store.hpp"
#include "waveprim/core/version.hpp"
#include "waveprim/core/views.hpp"
#include "waveprim/device/arg_reduce.hpp"
#include "waveprim/device/reduce.hpp"
#include "waveprim/device/scan.hpp"
#include "waveprim/device/select.hpp"
#include "waveprim/warp/reduce.hpp"
#include "waveprim/warp/scan.hpp"
#include "waveprim/warp/shuffle.hpp"
#include "waveprim/warp/vote.hpp"
