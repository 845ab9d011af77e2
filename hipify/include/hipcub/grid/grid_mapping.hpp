#pragma once

#include "hipcub/config.hpp"

BEGIN_HIPCUB_NAMESPACE

/// How tiles go to blocks: a stretch to each, in turns, or from a `GridQueue`.
enum GridMappingStrategy { GRID_MAPPING_RAKE, GRID_MAPPING_STRIP_MINE, GRID_MAPPING_DYNAMIC };

END_HIPCUB_NAMESPACE
