#pragma once

#include "hipcub/block/block_store.hpp"
