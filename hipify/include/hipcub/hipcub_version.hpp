// The release of hipCUB whose interface this is. docs/guide/from_cub.md lists what is added and
// left out.
#pragma once

#define HIPCUB_VERSION_MAJOR 4
#define HIPCUB_VERSION_MINOR 2
#define HIPCUB_VERSION_PATCH 0
#define HIPCUB_VERSION \
  (HIPCUB_VERSION_MAJOR * 100000 + HIPCUB_VERSION_MINOR * 100 + HIPCUB_VERSION_PATCH)

/// What `CUB_VERSION` and its parts become in a ported program. CUB 2's names are there as well.
#define HIPCUB_CUB_MAJOR_VERSION 3
#define HIPCUB_CUB_MINOR_VERSION 0
#define HIPCUB_CUB_VERSION (HIPCUB_CUB_MAJOR_VERSION * 100000 + HIPCUB_CUB_MINOR_VERSION * 100)

/// Tells this facade from hipCUB itself.
#define WAVEPRIM_HIPCUB 1
