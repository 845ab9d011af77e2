// The library's version. The build reads it from here.
#pragma once

#define WAVEPRIM_VERSION_MAJOR 0
#define WAVEPRIM_VERSION_MINOR 2
#define WAVEPRIM_VERSION_PATCH 0
