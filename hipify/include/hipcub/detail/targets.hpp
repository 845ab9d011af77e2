// Stands for libcu++'s <nv/target>, whose conditions choose code for the host or for a GPU. An AMD
// GPU provides no compute capability.
#pragma once

#include "waveprim/platform/target.hpp"

#define NV_ANY_TARGET 1
#define NV_NO_TARGET 0
#define NV_IS_DEVICE WAVEPRIM_DEVICE_PASS
#if WAVEPRIM_DEVICE_PASS
#define NV_IS_HOST 0
#else
#define NV_IS_HOST 1
#endif
#define NV_PROVIDES_SM_50 0
#define NV_PROVIDES_SM_53 0
#define NV_PROVIDES_SM_60 0
#define NV_PROVIDES_SM_61 0
#define NV_PROVIDES_SM_70 0
#define NV_PROVIDES_SM_75 0
#define NV_PROVIDES_SM_80 0
#define NV_PROVIDES_SM_86 0
#define NV_PROVIDES_SM_89 0
#define NV_PROVIDES_SM_90 0
#define NV_PROVIDES_SM_100 0
#define NV_PROVIDES_SM_120 0

// `NV_IF_TARGET(condition, (statements), (otherwise))`, of which the last may be missing.
#define NV_IF_TARGET(...) WAVEPRIM_HIPCUB_CHOOSE(__VA_ARGS__, (), ())
#define NV_IF_ELSE_TARGET NV_IF_TARGET

#define WAVEPRIM_HIPCUB_CHOOSE(condition, then, otherwise, ...) \
  {WAVEPRIM_HIPCUB_CHOOSE_##condition(then, otherwise)}
#define WAVEPRIM_HIPCUB_CHOOSE_0(then, otherwise) WAVEPRIM_HIPCUB_UNWRAP(otherwise)
#define WAVEPRIM_HIPCUB_CHOOSE_1(then, otherwise) WAVEPRIM_HIPCUB_UNWRAP(then)

// The parentheses are optional. If they are there, the marker takes them off. Either way it is left
// in front, where a prefix turns it into a macro that is empty.
#define WAVEPRIM_HIPCUB_UNWRAP(statements) WAVEPRIM_HIPCUB_EXPAND(WAVEPRIM_HIPCUB_MARKER statements)
#define WAVEPRIM_HIPCUB_MARKER(...) WAVEPRIM_HIPCUB_MARKER __VA_ARGS__
#define WAVEPRIM_HIPCUB_EXPAND(...) WAVEPRIM_HIPCUB_PREFIX(__VA_ARGS__)
#define WAVEPRIM_HIPCUB_PREFIX(...) EMPTY_##__VA_ARGS__
#define EMPTY_WAVEPRIM_HIPCUB_MARKER
